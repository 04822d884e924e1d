/**
 * The ids of the gateway's own checks that an agent with `sees` is told about. Any other failure is a condition of a
 * policy, of which such an agent learns only the `say`.
 */
export const GATEWAY_CHECKS = [
  "action",
  "approval",
  "args",
  "budget",
  "contract",
  "cooldown",
  "deadline",
  "duplicate_id",
  "frozen",
  "hop_limit",
  "identity",
  "inbox",
  "lease",
  "max_change",
  "may_message",
  "opener",
  "parent_task",
  "policy",
  "recipient",
  "review",
  "sees",
  "suspended",
  "task",
  "task_id",
  "task_state",
] as const;

export type GatewayCheck = (typeof GATEWAY_CHECKS)[number];

export const isGatewayCheck = (id: string): id is GatewayCheck => GATEWAY_CHECKS.some((check) => check === id);

/**
 * The `say` that a condition's failure carries. A policy may give a condition the id of one of the gateway's checks, such
 * as `budget`. That failure always has a `say`, if only an empty one, so that it is never taken for the gateway's own.
 */
export const sayOf = (id: string, say: string | undefined) => say ?? (isGatewayCheck(id) ? "" : undefined);
