// Operations on holds: the commands and tool calls that wait for an owner.
import { z } from "zod";
import { Failure } from "../../tasks/task.ts";
import { Args } from "../envelope.ts";
import { MessageId } from "../names.ts";
import { Nothing, operation } from "./declare.ts";

const Hold = z.object({
  id: z.string(),
  kind: z.enum(["command", "tool_call"]),
  /** The command's sender, or the call's host. */
  requester_id: z.string(),
  /** The action, or the tool. */
  action: z.string(),
  args: Args,
  held_at: z.number(),
  expires_at: z.number(),
  /** The home's timezone, in which to show the hold's times. */
  timezone: z.string(),
  task_id: z.string().optional(),
  origin_id: z.string().optional(),
  /** The sender's own words, which nothing has checked. */
  note: z.string().optional(),
  /** Why it needs approval: what a tool call would do, or the condition or house-wide rule that holds a command. */
  reason: z.string().optional(),
  /** For a command: what the gateway knows now of each fact and device that the policy reads, in words. */
  evidence: z.array(z.string()).optional(),
  /** For a command: how many different owners must approve it, as things stand now. */
  approvals_needed: z.number().optional(),
  /** For a command: the owners whose approvals count so far. */
  approved_by: z.array(z.string()).optional(),
});

export type Hold = z.infer<typeof Hold>;

export const approvalOperations = {
  "approval.list": operation({
    summary: "List the commands and tool calls that are waiting for an owner, oldest first.",
    roles: ["owner", "viewer"],
    input: Nothing,
    output: z.array(Hold),
  }),
  "approval.approve": operation({
    summary:
      "Approve a held command or tool call, once. A command's guards run again, and if one fails the hold stays. It also stays until enough owners have approved.",
    roles: ["owner"],
    input: z.strictObject({ id: MessageId }),
    output: Hold.extend({
      approved: z.boolean(),
      failed: z.array(Failure),
      /** This owner had approved it before, so nothing has changed. */
      already_approved: z.literal(true).optional(),
    }),
  }),
  "approval.reject": operation({
    summary: "Reject a held command or tool call.",
    roles: ["owner"],
    urgent: true,
    input: z.strictObject({ id: MessageId, reason: z.string().max(500).optional() }),
    output: Hold,
  }),
};
