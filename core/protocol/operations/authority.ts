// Operations that decide what agents may do: leases and the freeze.
import { z } from "zod";
import { Lease, LeaseStatus } from "../../authorization/lease.ts";
import { WeeklyHours } from "../../base/calendar.ts";
import { DAY, HOUR } from "../../base/time.ts";
import { Action, Id, MessageId } from "../names.ts";
import { Nothing, operation } from "./declare.ts";
import { MAX_PAGE_ITEMS } from "./paging.ts";

const LeaseView = Lease.omit({ boot: true }).extend({ status: LeaseStatus });
const Frozen = z.object({ frozen: z.boolean() });

export const authorityOperations = {
  "lease.grant": operation({
    summary: "Let an agent perform exact actions for a while.",
    roles: ["owner"],
    input: z.strictObject({
      grantee: Id,
      scope: z.array(Action).min(1).max(100),
      duration_sec: z
        .number()
        .positive()
        .max(3660 * DAY, "must be at most ten years")
        .default(HOUR),
      uses: z.int().positive().optional(),
      hours: z.array(WeeklyHours).min(1).max(21).optional(),
    }),
    output: LeaseView,
  }),
  "lease.list": operation({
    summary:
      "List leases that have not ended or, with `all`, those too, oldest first. An agent sees its own. " +
      "With `limit` or `after`, the answer is a page of at most 1 MiB: pass its last id as `after` until a page is empty.",
    roles: ["owner", "agent", "viewer"],
    mayOverdraw: true,
    input: z.strictObject({
      all: z.boolean().default(false),
      after: MessageId.optional(),
      limit: z.int().min(1).max(MAX_PAGE_ITEMS).optional(),
    }),
    output: z.array(LeaseView),
  }),
  "lease.revoke": operation({
    summary: "Revoke one lease.",
    roles: ["owner"],
    urgent: true,
    input: z.strictObject({ id: MessageId }),
    output: LeaseView,
  }),
  "lease.revoke_all": operation({
    summary: "Supersede every lease by changing the current commit.",
    roles: ["owner"],
    urgent: true,
    input: Nothing,
    output: z.object({ revoked: z.number(), commit: z.string() }),
  }),
  freeze: operation({
    summary: "Stop every command but an owner's, including those already queued.",
    roles: ["owner"],
    urgent: true,
    input: z.strictObject({ reason: z.string().max(500).optional() }),
    output: Frozen,
  }),
  thaw: operation({ summary: "End a freeze.", roles: ["owner"], input: Nothing, output: Frozen }),
};
