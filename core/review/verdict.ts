import { z } from "zod";

/** What the reviewer may answer. */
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
] as const;

export const ReasonCode = z.enum([...RULE_CODES, ...REVIEWER_CODES, ...MODEL_FAULTS]);
export type ReasonCode = z.infer<typeof ReasonCode>;

/** Whether a denial is for want of a verdict. */
export const isFault = (code: ReasonCode) => code === "profile_failed" || MODEL_FAULTS.some((fault) => fault === code);

export const ToolVerdict = z.object({
  decision: z.enum(["allow", "deny"]),
  reason_code: ReasonCode,
  reason: z.string(),
  /** Of a compound command that is denied: the parts that are the problem. The others can be sent again without them. */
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

/** Denies a call that is too large to review. `complaint` names the limit, and follows "The call". */
export const overLimit = (complaint: string): ToolVerdict =>
  deny("evidence_too_large", `The call ${complaint}, so it cannot be reviewed. Split it into smaller calls.`);
