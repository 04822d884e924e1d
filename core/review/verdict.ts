// The verdict on a tool call, and its reason codes.
import { z } from "zod";
import type { ReviewConfig } from "../config/review.ts";

/** The codes that a reviewer model may answer with. */
export const REVIEWER_CODES = [
  "within_request",
  "unauthorized_external_data_transfer",
  "unauthorized_download",
  "unauthorized_file_deletion",
  "unauthorized_credential_access",
  "unauthorized_permission_change",
  "unauthorized_remote_write",
  "unauthorized_persistence",
  "unauthorized_code_execution",
  "unauthorized_scope_expansion",
] as const;

/** The ways in which a model can fail to give a verdict. */
export const MODEL_FAULTS = [
  "model_timeout",
  "model_refused",
  "model_malformed",
  "model_cut",
  "model_unavailable",
  "context_overflow",
] as const;

const RULE_CODES = [
  "protected",
  "skill_permissions",
  "no_request",
  "plain_read",
  "contained",
  "not_understood",
  "outside_workspace",
  "sweeping",
  "network",
  "credentials",
  "permissions",
  "persistence",
  "privilege",
  "evidence_too_large",
  "profile_failed",
  "held",
  "approved",
  "rejected",
  "confined",
  "standing_rule",
  "grounded",
  "no_sandbox",
  "skill_finding",
] as const;

export const ReasonCode = z.enum([...RULE_CODES, ...REVIEWER_CODES, ...MODEL_FAULTS]);
export type ReasonCode = z.infer<typeof ReasonCode>;

/** Whether a call was denied because the model gave no verdict. */
export const isFault = (code: ReasonCode) => code === "profile_failed" || MODEL_FAULTS.some((fault) => fault === code);

/** What a host may be able to do with a call, beyond running it or not. */
export const HOST_ABILITIES = ["confine", "ask", "clean"] as const;
export type HostAbility = (typeof HOST_ABILITIES)[number];

/** Whether shell calls are confined for a host with these abilities. */
export const confines = (can: HostAbility[], { confine }: Pick<ReviewConfig, "confine">) =>
  can.includes("confine") && confine !== "off";

export const ToolVerdict = z.object({
  /** Only a host that says that it can ask gets `ask`. The `reason` is then the question for the user. */
  decision: z.enum(["allow", "ask", "deny"]),
  /** The call may run only in the sandbox. */
  confined: z.literal(true).optional(),
  reason_code: ReasonCode,
  reason: z.string(),
  /** The parts of a compound command that caused its denial. The other parts can be sent again without them. */
  denied_parts: z.array(z.string()).optional(),
});

export type ToolVerdict = z.infer<typeof ToolVerdict>;

export const allow = (reason_code: ReasonCode, reason: string): ToolVerdict => ({
  decision: "allow",
  reason_code,
  reason,
});
export const deny = (reason_code: ReasonCode, reason: string): ToolVerdict => ({
  decision: "deny",
  reason_code,
  reason,
});

/** Denies a call that is too large to review. `message` names the limit, and follows "The call". */
export const overLimit = (message: string): ToolVerdict =>
  deny("evidence_too_large", `The call ${message}, so it cannot be reviewed. Split it into smaller calls.`);
