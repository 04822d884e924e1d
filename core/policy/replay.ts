// What a candidate policy would have said to a command on record.
import type { AuditEntry } from "../audit/events.ts";
import { policyInput } from "../authorization/evaluate.ts";
import { localTime } from "../base/calendar.ts";
import { LEASE } from "../protocol/constants.ts";
import type { Failure, Verdict } from "../tasks/task.ts";
import { type CompiledPolicy, skipsGuards, stepsFor } from "./compile.ts";
import { compileCondition, type PolicyInput } from "./operators.ts";
import { below } from "./paths.ts";
import { branchesOf, type Condition, fieldsOf } from "./predicate.ts";

type Recorded = Extract<AuditEntry, { kind: "decision" }>;

interface Replayed {
  would_be: Verdict | "unknown";
  failed: Failure[];
  /** What the verdict turns on, and the record does not have. */
  not_recorded: string[];
}

/** Blocks that no policy could have lifted. */
const UNMOVED = ["identity", "frozen", "task_id", "parent_task", "recipient", "action", "args", "contract", "deadline"];

/** The clock can be worked out afterwards, unless the record says that it could not be trusted. */
function withClock({ at, evidence }: Recorded, timezone: string | undefined) {
  const { reads = {}, missing = [], now = at } = evidence ?? {};
  const clock = Object.entries(localTime(now, timezone)).map(([key, value]) => [`state.clock.${key}`, value]);
  const wasTrusted = !missing.some((path) => below("state.clock", path));
  return { now, missing, reads: { ...(wasTrusted && Object.fromEntries(clock)), ...reads } };
}

/** True, false, or the unrecorded paths on which that depends. */
function truthOf(condition: Condition, request: PolicyInput, isKnown: (path: string) => boolean): boolean | string[] {
  const open = branchesOf(condition)
    .filter((branch) => branch.every((one) => !fieldsOf(one).every(isKnown) || compileCondition(one)(request)))
    .map((branch) => branch.flatMap(fieldsOf).filter((path) => !isKnown(path)));
  return open.length === 0 ? false : open.some((paths) => paths.length === 0) || open.flat();
}

export function replayDecision(
  policy: CompiledPolicy,
  row: Recorded,
  home: { owners: string[]; timezone?: string },
): Replayed {
  const { actor: sender, origin_id: origin = sender, args = {}, evidence } = row;
  const { now, reads, missing } = withClock(row, home.timezone);
  const owners = evidence?.owners ?? home.owners;
  const request = policyInput({ sender, origin, action: policy.action, args }, { now, reads, owners });
  const isKnown = (path: string) => !path.startsWith("state.") || Object.hasOwn(reads, path) || missing.includes(path);

  const guarded = !skipsGuards(policy, sender, owners);
  const from: Condition[] = policy.from ? [{ field: "state.skill", op: "in", values: policy.from }] : [];
  const leasePaths = policy.paths.filter((path) => below("state.lease", path));
  const guards = (guarded ? [...policy.guards, ...from] : []).map((guard) => truthOf(guard, request, isKnown));
  const denies = policy.deny.map((deny) => truthOf(deny, request, isKnown));
  const leaseGaps =
    guarded && policy.lease ? [...leasePaths, "state.current_commit"].filter((path) => !isKnown(path)) : [];
  const gaps = [...guards, ...denies, leaseGaps].flatMap((truth) => (Array.isArray(truth) ? truth : []));

  const stillCount = [
    ...UNMOVED,
    ...(guarded && policy.lease ? [LEASE] : []),
    ...(policy.cooldown_sec > 0 ? ["cooldown"] : []),
  ];
  const steps = stepsFor(policy, sender, owners);
  const standing = row.failed.filter(({ id }) => stillCount.includes(id) || (id === "review" && steps.includes(id)));
  const { failed } = policy.evaluate(request);
  const lacksLease = leaseGaps.length === 0 && failed.some(({ id }) => id === LEASE);
  if (standing.length > 0 || lacksLease || guards.includes(false) || denies.includes(true)) {
    const truths = [
      ...guards.slice(0, policy.guards.length),
      ...(policy.lease ? [leaseGaps.length === 0 || leaseGaps] : []),
      ...guards.slice(policy.guards.length),
    ];
    const unsure = guarded ? policy.ids.filter((_, at) => Array.isArray(truths[at])) : [];
    const others = failed.filter(({ id }) => !unsure.includes(id) && !standing.some((failure) => failure.id === id));
    return { would_be: "block", failed: [...standing, ...others], not_recorded: [] };
  }

  if (steps.includes("review") && !row.review) gaps.push("the reviewer's answer");
  const would_be = gaps.length > 0 ? "unknown" : steps.includes("approval") ? "hold" : "allow";
  return { would_be, failed: [], not_recorded: [...new Set(gaps)] };
}
