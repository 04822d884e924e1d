// A policy compares values, and cannot tell when the source of a value has gone bad. These checks can.
// They keep one rule: losing a clock, a sensor or a device never permits more.
import type { JsonObject } from "../base/json.ts";
import { type CompiledPolicy, skipsGuards } from "../policy/compile.ts";
import { compileCondition } from "../policy/operators.ts";
import { below, splitFactPath } from "../policy/paths.ts";
import { fieldsOf, type Predicate, predicatesIn } from "../policy/predicate.ts";
import type { Command, Failure } from "../tasks/task.ts";
import { type Evaluation, policyInput } from "./evaluate.ts";
import { readState, type WorldSnapshot } from "./world.ts";

/** Finds the failures that `evaluated` misses because some of its evidence cannot be trusted. */
export function staleEvidenceFailures(
  policy: CompiledPolicy,
  command: Command,
  world: WorldSnapshot,
  evaluated: Evaluation,
): Failure[] {
  const guardsApply = !skipsGuards(policy, command.sender, world.owners);
  return [
    ...unsynchronisedClockFailures(policy, guardsApply, world),
    ...unreadableFactFailures(policy, world),
    ...staleDeviceFailures(policy, command, world, evaluated),
    ...(guardsApply ? offlineSensorFailures(policy, command, world, evaluated) : []),
  ];
}

/**
 * Fails a policy that reads the time of day before the clock has synchronised.
 * A deny rule would otherwise find no time to read, and let the command through.
 */
function unsynchronisedClockFailures(policy: CompiledPolicy, guardsApply: boolean, world: WorldSnapshot): Failure[] {
  if (world.clockSynchronised) return [];
  const fields = [...(guardsApply ? policy.guards : []), ...policy.deny].flatMap(fieldsOf);
  if (!fields.some((field) => field.startsWith("state.clock."))) return [];
  return [{ id: "clock", reason: "the gateway's clock has not synchronised since the machine started" }];
}

/**
 * Fails a deny rule whose fact has no usable value. A deny rule may read only facts that always have a value, but a
 * change of config can leave a stored value that no longer fits its fact's type.
 */
function unreadableFactFailures(policy: CompiledPolicy, world: WorldSnapshot): Failure[] {
  return policy.deny
    .flatMap(fieldsOf)
    .filter((path) => /^state\.(?!clock\.|skill$)/.test(path) && readState(world, undefined, path) === undefined)
    .map((path) => ({ id: "fact", reason: `${splitFactPath(path).fact} has a value that no longer fits the config` }));
}

/**
 * Evaluates the policy again with the last reported state of each device that is now unknown or offline.
 * That state still counts for deny rules, and for guards that rule a state out with `neq` or `not_in`.
 */
function staleDeviceFailures(
  policy: CompiledPolicy,
  command: Command,
  world: WorldSnapshot,
  { failed, evidence }: Evaluation,
): Failure[] {
  const lastStates: JsonObject = {};
  for (const path of policy.paths) {
    const device = below("state.devices", path);
    const state = device && world.staleDeviceState(device);
    if (state) lastStates[path] = state;
  }
  if (Object.keys(lastStates).length === 0) return [];

  const rulesOut = ({ op, field }: Predicate) => (op === "neq" || op === "not_in") && field in lastStates;
  // A policy's ids begin with the ids of its guards, and end with the ids of its deny rules.
  const prohibitions = [
    ...policy.guards.flatMap((guard, index) => (predicatesIn(guard).some(rulesOut) ? policy.ids[index] : [])),
    ...policy.ids.slice(policy.ids.length - policy.deny.length),
  ];
  return policy
    .evaluate(policyInput(command, { ...world, reads: { ...evidence?.reads, ...lastStates } }))
    .failed.filter(({ id }) => prohibitions.includes(id) && !failed.some((failure) => failure.id === id))
    .map((failure) => ({
      ...failure,
      reason: `${failure.reason} (as last reported; this stands until it reports again)`,
    }));
}

/**
 * Fails a guard that needs a fact whose sensor is offline or gives no usable value.
 * Deny rules are left alone: they still use the sensor's last value.
 */
function offlineSensorFailures(
  policy: CompiledPolicy,
  command: Command,
  world: WorldSnapshot,
  { evidence }: Evaluation,
): Failure[] {
  const { reads = {}, unheard = [] } = evidence ?? {};
  if (unheard.length === 0) return [];

  const heard = Object.fromEntries(Object.entries(reads).filter(([path]) => !unheard.includes(path)));
  const input = policyInput(command, { ...world, reads: heard });
  const neededPaths = policy.guards.filter((guard) => !compileCondition(guard)(input)).flatMap(fieldsOf);
  const neededFacts = new Set(
    neededPaths.filter((path) => unheard.includes(path)).map((path) => splitFactPath(path).fact),
  );
  return [...neededFacts].map((name) => ({
    id: "sensor",
    reason: `${world.fact(name)?.source ?? "its source"} cannot be heard or has no usable reading, so ${name} may be out of date until it reports again`,
  }));
}
