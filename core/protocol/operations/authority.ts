// Operations that decide what agents may do: leases, the freeze and suspensions.
import { z } from "zod";
import { Lease, LeaseStatus } from "../../authorization/lease.ts";
import { LONGEST_LEASE } from "../../authorization/lease-period.ts";
import { WeeklyHours } from "../../base/calendar.ts";
import { Action, Id, MessageId } from "../names.ts";
import { Nothing, operation } from "./declare.ts";
import { MAX_PAGE_ITEMS } from "./paging.ts";
import { GivenTime } from "./time.ts";

const LeaseView = Lease.omit({ boot: true, ran_out: true }).extend({
  status: LeaseStatus,
  /** The home's timezone, in which to show the lease's times. */
  timezone: z.string(),
});
const Suspension = z.object({ id: z.string(), suspended: z.boolean() });
const Reason = z.string().max(500).optional();
const Frozen = z.object({ frozen: z.boolean() });

export const authorityOperations = {
  "lease.grant": operation({
    summary:
      "Let an agent perform exact actions for a while. An action on a group stands for the group's present members. " +
      "The lease starts at `from` or now, and ends at `until` or after `duration_sec`, which is an hour by default.",
    roles: ["owner"],
    input: z.strictObject({
      grantee: Id,
      scope: z.array(Action).min(1).max(100),
      from: GivenTime.optional(),
      until: GivenTime.optional(),
      duration_sec: z.number().positive().max(LONGEST_LEASE, "must be at most ten years").optional(),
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
    summary: "Supersede every lease by changing the current commit. With `grantee`, revoke only that agent's leases.",
    roles: ["owner"],
    urgent: true,
    input: z.strictObject({ grantee: Id.optional() }),
    output: z.object({ revoked: z.number(), commit: z.string() }),
  }),
  freeze: operation({
    summary: "Stop every command but an owner's, including those already queued.",
    roles: ["owner"],
    urgent: true,
    input: z.strictObject({ reason: Reason }),
    output: Frozen,
  }),
  thaw: operation({ summary: "End a freeze.", roles: ["owner"], input: Nothing, output: Frozen }),
  suspend: operation({
    summary: "Stop one agent's commands, delegations and broadcasts, and the commands that others send on its behalf.",
    roles: ["owner"],
    urgent: true,
    input: z.strictObject({ id: Id, reason: Reason }),
    output: Suspension,
  }),
  resume: operation({
    summary: "End an agent's suspension.",
    roles: ["owner"],
    input: z.strictObject({ id: Id }),
    output: Suspension,
  }),
};
