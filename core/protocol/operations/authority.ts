// Operations that decide what agents may do: leases, the freeze and Skills.
import { z } from "zod";
import { Lease, LeaseStatus } from "../../authorization/lease.ts";
import { WeeklyHours } from "../../base/calendar.ts";
import { DAY, HOUR } from "../../base/time.ts";
import { Acceptance, SkillPackage } from "../../policy/skill.ts";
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
  "skill.add": operation({
    summary: "Install or replace a Skill. If it may permit more than before, it needs `confirm`.",
    roles: ["owner"],
    input: SkillPackage.extend({ confirm: z.boolean().default(false), accepted: Acceptance.optional() }),
    output: z.object({
      name: z.string(),
      digest: z.string(),
      installed: z.boolean(),
      actions: z.array(z.string()),
      permits: z.array(z.string()),
      warnings: z.array(z.string()),
    }),
  }),
  "skill.list": operation({
    summary:
      "List the installed Skills. A Skill with `problems` no longer fits the config, and its actions are blocked.",
    roles: ["owner", "agent", "viewer"],
    mayOverdraw: true,
    input: Nothing,
    output: z.array(
      z.object({
        name: z.string(),
        digest: z.string(),
        actions: z.array(z.string()),
        states: z.array(z.string()),
        state: z.string().optional(),
        /** The digest of the files whose high findings an owner has accepted. */
        accepted: z.string().optional(),
        installed_by: z.string(),
        installed_at: z.number(),
        problems: z.array(z.string()),
      }),
    ),
  }),
  "skill.reset": operation({
    summary: "Put a Skill in its initial state, or in the state that is named.",
    roles: ["owner"],
    input: z.strictObject({ name: Id, state: Id.optional() }),
    output: z.object({ name: z.string(), state: z.string() }),
  }),
  "skill.remove": operation({
    summary: "Remove a Skill, which blocks its actions.",
    roles: ["owner"],
    urgent: true,
    input: z.strictObject({ name: Id }),
    output: z.object({ name: z.string(), actions: z.array(z.string()) }),
  }),
};
