// Works out what another policy would have decided about a command in the audit trail.
import type { AuditEntry } from "../audit/events.ts";
import { policyInput } from "../authorization/evaluate.ts";
import { localTime } from "../base/calendar.ts";
import { LEASE } from "../protocol/constants.ts";
import type { Decision, Failure } from "../tasks/task.ts";
import { type CompiledPolicy, skipsGuards, stepsFor } from "./compile.ts";
import { compileCondition, type PolicyInput } from "./operators.ts";
import { below } from "./paths.ts";
import { branchesOf, type Condition, fieldsOf } from "./predicate.ts";

type DecisionRow = Extract<AuditEntry, { kind: "decision" }>;

interface ReplayResult {
  would_be: Decision | "unknown";
  failed: Failure[];
  /** What the decision depends on, and the audit row does not have. */
  not_recorded: string[];
}

/** The ids of failures that no policy could have lifted. */
const POLICY_INDEPENDENT = [
  "identity",
  "frozen",
  "task_id",
  "parent_task",
  "recipient",
  "action",
  "args",
  "contract",
  "deadline",
];

/**
 * A row's evidence, with the time of day added. That can be worked out afterwards, unless the row says that the clock
 * was not trusted.
 */
function withClock({ at, evidence }: DecisionRow, timezone: string | undefined) {
  const { reads = {}, missing = [], now = at } = evidence ?? {};
  const clock = Object.entries(localTime(now, timezone)).map(([key, value]) => [`state.clock.${key}`, value]);
  const wasTrusted = !missing.some((path) => below("state.clock", path));
  return { now, missing, reads: { ...(wasTrusted && Object.fromEntries(clock)), ...reads } };
}

/** Whether a condition held or, if that cannot be told, the unrecorded paths that it depends on. */
function truthOf(condition: Condition, input: PolicyInput, isKnown: (path: string) => boolean): boolean | string[] {
  const open = branchesOf(condition)
    .filter((branch) =>
      branch.every((predicate) => !fieldsOf(predicate).every(isKnown) || compileCondition(predicate)(input)),
    )
    .map((branch) => branch.flatMap(fieldsOf).filter((path) => !isKnown(path)));
  return open.length === 0 ? false : open.some((paths) => paths.length === 0) || open.flat();
}

/**
 * Decides a recorded command again under `policy`. The result is `unknown` if it depends on evidence that the original
 * policy did not read, and so did not record.
 */
export function replayDecision(
  policy: CompiledPolicy,
  row: DecisionRow,
  home: { owners: string[]; timezone?: string },
): ReplayResult {
  const { actor: sender, origin_id: origin = sender, args = {}, evidence } = row;
  const { now, reads, missing } = withClock(row, home.timezone);
  const owners = evidence?.owners ?? home.owners;
  const input = policyInput({ sender, origin, action: policy.action, args }, { now, reads, owners });
  const isKnown = (path: string) => !path.startsWith("state.") || Object.hasOwn(reads, path) || missing.includes(path);

  const guardsApply = !skipsGuards(policy, sender, owners);
  const from: Condition[] = policy.from ? [{ field: "state.skill", op: "in", values: policy.from }] : [];
  const leasePaths = policy.paths.filter((path) => below("state.lease", path));
  const guards = (guardsApply ? [...policy.guards, ...from] : []).map((guard) => truthOf(guard, input, isKnown));
  const denies = policy.deny.map((deny) => truthOf(deny, input, isKnown));
  const leaseGaps =
    guardsApply && policy.lease ? [...leasePaths, "state.current_commit"].filter((path) => !isKnown(path)) : [];
  const gaps = [...guards, ...denies, leaseGaps].flatMap((truth) => (Array.isArray(truth) ? truth : []));

  const stillCount = [
    ...POLICY_INDEPENDENT,
    ...(guardsApply && policy.lease ? [LEASE] : []),
    ...(policy.cooldown_sec > 0 ? ["cooldown"] : []),
  ];
  const steps = stepsFor(policy, sender, owners);
  const stillFailing = row.failed.filter(
    ({ id }) => stillCount.includes(id) || (id === "review" && steps.includes(id)),
  );
  const { failed } = policy.evaluate(input);
  const lacksLease = leaseGaps.length === 0 && failed.some(({ id }) => id === LEASE);
  if (stillFailing.length > 0 || lacksLease || guards.includes(false) || denies.includes(true)) {
    // In the order of `policy.ids`. A rule that failed only for want of recorded evidence is left out of the reasons.
    const truths = [
      ...guards.slice(0, policy.guards.length),
      ...(policy.lease ? [leaseGaps.length === 0 || leaseGaps] : []),
      ...guards.slice(policy.guards.length),
    ];
    const unsure = guardsApply ? policy.ids.filter((_, at) => Array.isArray(truths[at])) : [];
    const others = failed.filter(
      ({ id }) => !unsure.includes(id) && !stillFailing.some((failure) => failure.id === id),
    );
    return { would_be: "block", failed: [...stillFailing, ...others], not_recorded: [] };
  }

  if (steps.includes("review") && !row.review) gaps.push("the reviewer's answer");
  const would_be = gaps.length > 0 ? "unknown" : steps.includes("approval") ? "hold" : "allow";
  return { would_be, failed: [], not_recorded: [...new Set(gaps)] };
}
