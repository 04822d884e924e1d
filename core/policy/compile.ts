import { digestOf } from "../base/digest.ts";
import { equal, isObject } from "../base/json.ts";
import { show } from "../base/text.ts";
import { LEASE } from "../protocol/constants.ts";
import { SKILL_SENDER } from "../protocol/names.ts";
import type { ExtraCheck, Failure } from "../tasks/task.ts";
import { explainDeny, explainGuard } from "./explain.ts";
import { compileCondition, type PolicyInput } from "./operators.ts";
import { factPath, splitFactPath } from "./paths.ts";
import { type Condition, fieldsOf } from "./predicate.ts";
import { type Policy, STATE } from "./schema.ts";

export interface PolicyResult {
  allow: boolean;
  failed: Failure[];
}

/** A policy that is ready to evaluate. */
export interface CompiledPolicy extends Policy {
  digest: string;
  /** The id of every rule, in this order: the guards, the lease, `from`, the deny rules. */
  ids: string[];
  /** The ids of the guards that require fresh evidence. */
  timedIds: string[];
  /** Every path that the policy reads, to decide or to explain. */
  paths: string[];
  /** Returns the ids of the rules that fail. */
  failing(input: PolicyInput): string[];
  /** Returns the rules that fail, each with a reason in words. */
  evaluate(input: PolicyInput): PolicyResult;
}

/** One thing that a policy requires: that a guard holds, that a lease is valid, or that a deny rule does not match. */
interface Rule {
  id: string;
  passes(input: PolicyInput): boolean;
  /** Says why the rule does not pass. */
  explain(input: PolicyInput): string;
}

const LEASE_PATHS = ["issuer", "grantee", "scope", "base_commit"].map((key) => `state.lease.${key}`);

/** Turns a policy into rules that can be evaluated, and lists the paths that those rules read. */
export function compilePolicy(policy: Policy): CompiledPolicy {
  const idOf = createIdAssigner(policy);
  const guards = policy.guards.map((guard) => guardRule(idOf(guard), guard));
  const denies = policy.deny.map((deny) => denyRule(idOf(deny), deny));
  const lease = policy.lease ? [leaseRule(policy.action)] : [];
  const from = policy.from ? [guardRule(STATE, { field: "state.skill", op: "in", values: policy.from })] : [];
  const rules = [...guards, ...lease, ...from, ...denies];

  const paths = [...policy.guards, ...policy.deny].flatMap(pathsOf);
  if (policy.lease) paths.push(...LEASE_PATHS, "state.current_commit");
  if (policy.from) paths.push("state.skill");

  function failingRules(input: PolicyInput): Rule[] {
    const applicable = skipsGuards(policy, input.envelope.sender_id, input.owners) ? denies : rules;
    return applicable.filter((rule) => !rule.passes(input));
  }

  return {
    ...policy,
    digest: digestOf(policy),
    ids: rules.map(({ id }) => id),
    timedIds: guards.filter((_, index) => isTimed(policy.guards[index])).map(({ id }) => id),
    paths: [...new Set(paths)],
    failing: (input) => failingRules(input).map(({ id }) => id),
    evaluate(input) {
      const failed = failingRules(input).map(({ id, explain }) => ({ id, reason: explain(input) }));
      return { allow: failed.length === 0, failed };
    },
  };
}

const isTimed = (guard?: Condition) => guard && "op" in guard && (guard.op === "fresher_than" || guard.op === "quorum");

/** Whether `owner_override` or `skill_override` exempts this sender from the guards. Deny rules always apply. */
export function skipsGuards(policy: Policy, sender: unknown, owners: readonly string[]): boolean {
  if (typeof sender !== "string") return false;
  return (
    (policy.owner_override && owners.includes(sender)) ||
    (policy.skill_override === true && sender.startsWith(SKILL_SENDER))
  );
}

/** The steps beyond the policy's rules that this sender's command must pass: a review, an approval, or both. */
export function stepsFor(policy: Policy, sender: unknown, owners: readonly string[]): ExtraCheck[] {
  return skipsGuards(policy, sender, owners) ? [] : (["review", "approval"] as const).filter((step) => policy[step]);
}

/** The failure for an action that has no policy. */
export function noPolicy(action: string): Failure {
  return { id: "policy", reason: `no installed Skill has a policy for ${action}` };
}

function guardRule(id: string, guard: Condition): Rule {
  return { id, passes: compileCondition(guard), explain: (input) => explainGuard(guard, input) };
}

function denyRule(id: string, deny: Condition): Rule {
  const matches = compileCondition(deny);
  return { id, passes: (input) => !matches(input), explain: (input) => explainDeny(deny, input) };
}

/** The rule for `lease: required`. */
function leaseRule(action: string): Rule {
  /** Says what is wrong with the lease, or returns the empty string. */
  function leaseFault({ state: { lease, current_commit }, envelope: { sender_id }, owners }: PolicyInput): string {
    if (typeof sender_id !== "string") return "the sender is not known";
    if (!isObject(lease)) return `${sender_id} holds no lease for ${action}`;
    if (!owners.some((owner) => owner === lease.issuer))
      return `the lease's issuer, ${show(lease.issuer)}, is not an owner`;
    if (lease.grantee !== sender_id) return `the lease belongs to ${show(lease.grantee)}, not ${sender_id}`;
    if (!Array.isArray(lease.scope) || !lease.scope.includes(action)) return `the lease does not cover ${action}`;
    return current_commit === undefined || !equal(lease.base_commit, current_commit) ? "the lease was superseded" : "";
  }
  return { id: LEASE, passes: (input) => leaseFault(input) === "", explain: leaseFault };
}

/** Returns a function that gives each condition its id. The default is its field, with `#2`, `#3`… if that is taken. */
function createIdAssigner(policy: Policy): (condition: Condition) => string {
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

/** The paths that a condition reads. A check of freshness also reads the fact's source, to name it in the reason. */
function pathsOf(condition: Condition): string[] {
  return fieldsOf(condition).flatMap((path) => {
    const { fact, aspect } = splitFactPath(path);
    return aspect === "observed_at" ? [path, factPath(fact, "source")] : path;
  });
}
