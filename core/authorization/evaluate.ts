// Evaluates a policy against the world, and keeps the values that the policy read as evidence.
import { isObject, type JsonObject, nest } from "../base/json.ts";
import type { CompiledPolicy } from "../policy/compile.ts";
import type { PolicyInput } from "../policy/operators.ts";
import { splitAction } from "../protocol/constants.ts";
import type { Command, Failure } from "../tasks/task.ts";
import type { Lease } from "./lease.ts";
import { readState, type WorldSnapshot } from "./world.ts";

/** What a decision rested on: enough to evaluate the policy again. It is stored in the audit trail. */
export interface Evidence {
  policy_digest: string;
  now: number;
  owners: readonly string[];
  /** The value at each `state.` path that the policy read. */
  reads: JsonObject;
  /** The paths that the policy read and found nothing at. */
  missing?: string[];
  lease_id?: string;
}

/** The command is allowed if nothing failed. */
export interface Evaluation {
  failed: Failure[];
  evidence?: Evidence;
}

/**
 * Evaluates a policy for a command, with `lease` as `state.lease`.
 * The policy sees only the values that become the evidence, so a replay cannot differ from the decision.
 */
export function evaluate(policy: CompiledPolicy, command: Command, world: WorldSnapshot, lease?: Lease): Evaluation {
  const reads: JsonObject = {};
  const missing: string[] = [];
  for (const path of policy.paths.filter((path) => path.startsWith("state."))) {
    const value = path === "state.skill" ? world.skillState(policy.action) : readState(world, lease, path);
    if (value === undefined) missing.push(path);
    else reads[path] = value;
  }
  const { now, owners } = world;
  const { failed } = policy.evaluate(policyInput(command, { reads, now, owners }));
  const evidence = { policy_digest: policy.digest, now, owners, reads, lease_id: lease?.id };
  return { failed, evidence: missing.length > 0 ? { ...evidence, missing } : evidence };
}

/** Builds what a policy is evaluated against, from a command and the values that were read for it. */
export function policyInput(
  command: Command,
  { reads, now, owners }: Pick<Evidence, "reads" | "now" | "owners">,
): PolicyInput {
  const { state } = nest(reads);
  return { envelope: commandEnvelope(command), state: isObject(state) ? state : {}, now, owners };
}

/** The envelope as a policy sees it. The sender's note and timestamp are left out, because they prove nothing. */
export function commandEnvelope({ sender, origin, action, args }: Command): JsonObject {
  const recipient_id = splitAction(action).device;
  return { type: "command", sender_id: sender, origin_id: origin, recipient_id, payload: { action, args } };
}
