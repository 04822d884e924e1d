import { isObject, type JsonObject, nest } from "../base/json.ts";
import { formatList } from "../base/text.ts";
import { formatDuration } from "../base/time.ts";
import { type CompiledPolicy, noPolicy, skipsGuards } from "../policy/compile.ts";
import { compileCondition, type PolicyInput } from "../policy/operators.ts";
import { below, splitFactPath } from "../policy/paths.ts";
import { fieldsOf, type Predicate, predicatesIn } from "../policy/predicate.ts";
import { LEASE, splitAction } from "../protocol/constants.ts";
import type { Command, Failure } from "../tasks/task.ts";
import { cheapestFirst, type Lease, leaseFaults } from "./lease.ts";
import { readState, type WorldSnapshot } from "./world.ts";

/** What a verdict rested on: enough to evaluate it again. */
export interface Evidence {
  policy_digest: string;
  now: number;
  owners: readonly string[];
  reads: JsonObject;
  /** The paths that it read and found nothing at. */
  missing?: string[];
  lease_id?: string;
}

/** The command is allowed if nothing failed. */
export interface Decision {
  failed: Failure[];
  evidence?: Evidence;
}

/** Runs when a command is sent, and again when it is claimed. */
export function decide(command: Command, world: WorldSnapshot): Decision {
  const frozen = freezeFailures(command.sender, world);
  const policy = world.policyFor(command.action);
  if (policy === undefined) return { failed: [...frozen, noPolicy(command.action)] };
  if (typeof policy === "string") return { failed: [...frozen, { id: "policy", reason: policy }] };

  const guarded = !skipsGuards(policy, command.sender, world.owners);
  const { failed, evidence } =
    guarded && policy.paths.some((path) => path.startsWith("state.lease."))
      ? evaluateWithBestLease(policy, command, world)
      : evaluate(policy, command, world, undefined);
  return {
    failed: [
      ...frozen,
      ...failed,
      ...clockFailures(policy, guarded, world),
      ...unreadableDenyFacts(policy, world),
      ...staleDeviceFailures(policy, command, world, { failed, evidence }),
      ...(guarded ? offlineSensorFailures(policy, command, world, evidence?.reads) : []),
      ...cooldownFailures(policy, world),
    ],
    evidence,
  };
}

export function freezeFailures(sender: string, { frozenBy, owners }: WorldSnapshot): Failure[] {
  if (frozenBy === undefined || owners.includes(sender)) return [];
  return [{ id: "frozen", reason: `${frozenBy} froze the home; only owners can send commands until it is thawed` }];
}

/** The envelope as a policy sees it, which has no room for the sender's notes or clock. */
export function commandEnvelope({ sender, origin, action, args }: Command): JsonObject {
  const recipient_id = splitAction(action).device;
  return { type: "command", sender_id: sender, origin_id: origin, recipient_id, payload: { action, args } };
}

/** The policy sees only the values that go on record, so a replay cannot differ from the decision. */
function evaluate(policy: CompiledPolicy, command: Command, world: WorldSnapshot, lease: Lease | undefined): Decision {
  const reads: JsonObject = {};
  const missing: string[] = [];
  for (const path of policy.paths.filter((path) => path.startsWith("state."))) {
    const value = path === "state.skill" ? world.skillState(policy.action) : readState(world, lease, path);
    if (value === undefined) missing.push(path);
    else reads[path] = value;
  }
  const { now, owners } = world;
  const { failed } = policy.evaluate(requestOf(command, { reads, now, owners }));
  const evidence = { policy_digest: policy.digest, now, owners, reads, lease_id: lease?.id };
  return { failed, evidence: missing.length > 0 ? { ...evidence, missing } : evidence };
}

export function requestOf(
  command: Command,
  { reads, now, owners }: Pick<Evidence, "reads" | "now" | "owners">,
): PolicyInput {
  const { state } = nest(reads);
  return { envelope: commandEnvelope(command), state: isObject(state) ? state : {}, now, owners };
}

/** Binds the first lease that admits the command or, failing that, the one that comes nearest. */
function evaluateWithBestLease(policy: CompiledPolicy, command: Command, world: WorldSnapshot): Decision {
  const { sender, action, lease_id } = command;
  // A lease that only one alternative asks for is neither needed nor spent when another holds.
  const isOptional = !policy.lease && lease_id === undefined && policy.guards.some((guard) => "any_of" in guard);
  const unleased = isOptional ? evaluate(policy, command, world, undefined) : undefined;
  if (unleased?.failed.length === 0) return unleased;
  const leases =
    lease_id === undefined ? world.leasesOf(sender) : [world.lease(lease_id)].filter((lease) => lease !== undefined);

  // A lease for this very action says more than any lease for another, however dead it is.
  const covering = leases.filter(({ scope }) => scope.includes(action));
  let nearest: { decision: Decision; distance: number } | undefined;
  for (const lease of (covering.length > 0 ? covering : leases.slice(-1)).toSorted(cheapestFirst)) {
    const faults = leaseFaults(lease, command, world);
    const evaluated = evaluate(policy, command, world, lease);
    const decision =
      faults.length > 0 ? withLeaseFailure(evaluated, `lease ${lease.id} ${formatList(faults, "and")}`) : evaluated;
    if (decision.failed.length === 0) return decision;
    const distance = decision.failed.length + faults.length;
    if (distance <= (nearest?.distance ?? Infinity)) nearest = { decision, distance };
  }

  const none = lease_id === undefined ? `${sender} holds no lease for ${action}` : `there is no lease ${lease_id}`;
  return nearest?.decision ?? withLeaseFailure(evaluate(policy, command, world, undefined), none);
}

/** The gateway knows more about a dead lease than the policy can, so its reason stands in for the policy's. */
function withLeaseFailure({ failed, evidence }: Decision, reason: string): Decision {
  const failure = { id: LEASE, reason };
  const index = failed.findIndex(({ id }) => id === LEASE);
  return { failed: index < 0 ? [...failed, failure] : failed.with(index, failure), evidence };
}

/** Without this a deny on the clock, finding no time to read, would let the command through. */
function clockFailures(policy: CompiledPolicy, guarded: boolean, world: WorldSnapshot): Failure[] {
  if (world.clockSynchronised) return [];
  const fields = [...(guarded ? policy.guards : []), ...policy.deny].flatMap(fieldsOf);
  if (!fields.some((field) => field.startsWith("state.clock."))) return [];
  return [{ id: "clock", reason: "the gateway's clock has not synchronised since the machine started" }];
}

/** A deny may read only facts that always have a value, but a change of config can leave one with a value of no meaning. */
function unreadableDenyFacts(policy: CompiledPolicy, world: WorldSnapshot): Failure[] {
  return policy.deny
    .flatMap(fieldsOf)
    .filter((path) => /^state\.(?!clock\.|skill$)/.test(path) && readState(world, undefined, path) === undefined)
    .map((path) => ({ id: "fact", reason: `${splitFactPath(path).fact} has a value that no longer fits the config` }));
}

/**
 * A device that turns unknown or offline lifts no prohibition. Its last reported state still counts for deny rules, and
 * for guards that rule a state out with `neq` or `not_in`.
 */
function staleDeviceFailures(
  policy: CompiledPolicy,
  command: Command,
  world: WorldSnapshot,
  decided: Decision,
): Failure[] {
  const stale: JsonObject = {};
  for (const path of policy.paths) {
    const device = below("state.devices", path);
    const state = device && world.staleDeviceState(device);
    if (state) stale[path] = state;
  }
  if (Object.keys(stale).length === 0) return [];
  const rulesOut = ({ op, field }: Predicate) => (op === "neq" || op === "not_in") && field in stale;
  // A policy's ids begin with those of its guards, and end with those of its deny rules.
  const prohibitions = [
    ...policy.guards.flatMap((guard, at) => (predicatesIn(guard).some(rulesOut) ? policy.ids[at] : [])),
    ...policy.ids.slice(policy.ids.length - policy.deny.length),
  ];
  return policy
    .evaluate(requestOf(command, { ...world, reads: { ...decided.evidence?.reads, ...stale } }))
    .failed.filter(({ id }) => prohibitions.includes(id) && !decided.failed.some((failure) => failure.id === id))
    .map(({ id, reason }) => ({ id, reason: `${reason} (as last reported; this stands until it reports again)` }));
}

/** When a source is offline or gives no usable value, deny rules still use its last value, but a guard that needs it fails. */
function offlineSensorFailures(
  policy: CompiledPolicy,
  command: Command,
  world: WorldSnapshot,
  reads: JsonObject = {},
): Failure[] {
  const isUnheard = (path: string) => {
    const { fact, aspect } = splitFactPath(path);
    return aspect !== "per_source" && world.fact(fact)?.unheard;
  };
  if (!policy.paths.some(isUnheard)) return [];
  const heard = Object.fromEntries(Object.entries(reads).filter(([path]) => !isUnheard(path)));
  const request = requestOf(command, { ...world, reads: heard });
  const needed = policy.guards.filter((guard) => !compileCondition(guard)(request)).flatMap(fieldsOf);
  return [...new Set(needed.filter(isUnheard).map((path) => splitFactPath(path).fact))].map((name) => ({
    id: "sensor",
    reason: `${world.fact(name)?.source ?? "its source"} cannot be heard or has no usable reading, so ${name} may be out of date until it reports again`,
  }));
}

function cooldownFailures({ action, cooldown_sec }: CompiledPolicy, world: WorldSnapshot): Failure[] {
  if (cooldown_sec === 0) return [];
  const elapsed = Math.max(0, world.now - (world.lastClaimOf(action) ?? -Infinity));
  if (elapsed >= cooldown_sec) return [];
  const reason = `${action} ran ${formatDuration(elapsed)} ago; it can run again in ${formatDuration(cooldown_sec - elapsed)}`;
  return [{ id: "cooldown", reason }];
}
