import { digestOf } from "../base/digest.ts";
import { equal, isObject } from "../base/json.ts";
import { show } from "../base/text.ts";
import { LEASE } from "../protocol/constants.ts";
import { SKILL_SENDER } from "../protocol/names.ts";
import type { Failure, Step } from "../tasks/task.ts";
import { explainDeny, explainGuard } from "./explain.ts";
import { generateCheck, type Line } from "./generate.ts";
import type { PolicyInput } from "./operators.ts";
import { factPath, splitFactPath } from "./paths.ts";
import { type Condition, fieldsOf } from "./predicate.ts";
import { type Policy, STATE } from "./schema.ts";

export interface PolicyResult {
  allow: boolean;
  failed: Failure[];
}

export interface CompiledPolicy extends Policy {
  digest: string;
  /** Every id that its verdicts can name. */
  ids: string[];
  /** Those of the guards that ask for evidence to be fresh. */
  timedIds: string[];
  /** Every path that it reads, to decide or to explain. */
  paths: string[];
  /** The ids of the lines that fail. `evaluate` adds the words. */
  failing(request: PolicyInput): string[];
  evaluate(request: PolicyInput): PolicyResult;
}

/** One line of a policy, and the words for when it stands in the way. */
type Rule = Line & { explain(request: PolicyInput): string };

const LEASE_PATHS = ["issuer", "grantee", "scope", "base_commit"].map((key) => `state.lease.${key}`);

export function compilePolicy(policy: Policy): CompiledPolicy {
  const idOf = namer(policy);
  const guards = policy.guards.map((guard) => guardRule(idOf(guard), guard));
  const denies = policy.deny.map((deny) => denyRule(idOf(deny), deny));
  const from = policy.from ? [guardRule(STATE, { field: "state.skill", op: "in", values: policy.from })] : [];
  const rules = [...guards, ...(policy.lease ? [leaseRule(policy.action)] : []), ...from, ...denies];
  const paths = [...policy.guards, ...policy.deny].flatMap(pathsOf);
  if (policy.lease) paths.push(...LEASE_PATHS, "state.current_commit");
  if (policy.from) paths.push("state.skill");

  const [checkAll, checkDenies] = [generateCheck(rules), generateCheck(denies)];
  const explainers = new Map(rules.map(({ id, explain }) => [id, explain]));
  const failing = (request: PolicyInput) =>
    (skipsGuards(policy, request.envelope.sender_id, request.owners) ? checkDenies : checkAll)(request);

  return {
    ...policy,
    digest: digestOf(policy),
    ids: rules.map((rule) => rule.id),
    timedIds: guards.filter((_, at) => isTimed(policy.guards[at])).map(({ id }) => id),
    paths: [...new Set(paths)],
    failing,
    evaluate(request) {
      const failed = failing(request).map((id) => ({ id, reason: explainers.get(id)?.(request) ?? "" }));
      return { allow: failed.length === 0, failed };
    },
  };
}

const isTimed = (guard?: Condition) => guard && "op" in guard && (guard.op === "fresher_than" || guard.op === "quorum");

export function skipsGuards(policy: Policy, sender: unknown, owners: readonly string[]): boolean {
  if (typeof sender !== "string") return false;
  return (
    (policy.owner_override && owners.includes(sender)) ||
    (policy.skill_override === true && sender.startsWith(SKILL_SENDER))
  );
}

export function stepsFor(policy: Policy, sender: unknown, owners: readonly string[]): Step[] {
  return skipsGuards(policy, sender, owners) ? [] : (["review", "approval"] as const).filter((step) => policy[step]);
}

export function noPolicy(action: string): Failure {
  return { id: "policy", reason: `no installed Skill has a policy for ${action}` };
}

function guardRule(id: string, condition: Condition): Rule {
  return { id, condition, mustHold: true, explain: (request) => explainGuard(condition, request) };
}

function denyRule(id: string, condition: Condition): Rule {
  return { id, condition, mustHold: false, explain: (request) => explainDeny(condition, request) };
}

function leaseRule(action: string): Rule {
  function objection({ state: { lease, current_commit }, envelope: { sender_id }, owners }: PolicyInput): string {
    if (typeof sender_id !== "string") return "the sender is not known";
    if (!isObject(lease)) return `${sender_id} holds no lease for ${action}`;
    if (!owners.some((owner) => owner === lease.issuer))
      return `the lease's issuer, ${show(lease.issuer)}, is not an owner`;
    if (lease.grantee !== sender_id) return `the lease belongs to ${show(lease.grantee)}, not ${sender_id}`;
    if (!Array.isArray(lease.scope) || !lease.scope.includes(action)) return `the lease does not cover ${action}`;
    return current_commit === undefined || !equal(lease.base_commit, current_commit) ? "the lease was superseded" : "";
  }
  return { id: LEASE, passes: (request) => objection(request) === "", explain: objection };
}

/** An id defaults to the field, with `#2`, `#3`… where that is taken. */
function namer(policy: Policy): (predicate: Condition) => string {
  const taken = new Set([...policy.guards, ...policy.deny].map(({ id }) => id));
  return (condition) => {
    if (condition.id !== undefined) return condition.id;
    const field = "field" in condition ? condition.field : "any_of";
    let name = field;
    for (let count = 2; taken.has(name); count++) name = `${field}#${count}`;
    taken.add(name);
    return name;
  };
}

/** A stale observation is explained with the name of its source. */
function pathsOf(condition: Condition): string[] {
  return fieldsOf(condition).flatMap((path) => {
    const { fact, aspect } = splitFactPath(path);
    return aspect === "observed_at" ? [path, factPath(fact, "source")] : path;
  });
}
