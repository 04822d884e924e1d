// The rules that a compiled policy is made of.
import { equal, isObject } from "../base/json.ts";
import { show } from "../base/text.ts";
import { sayOf } from "../protocol/checks.ts";
import { LEASE } from "../protocol/constants.ts";
import { type Explanation, explainDeny, explainGuard, explainHouseDeny } from "./explain.ts";
import type { HouseRule } from "./house-rules.ts";
import { compileCondition, type PolicyInput } from "./operators.ts";
import { branchesOf, type Condition } from "./predicate.ts";

/** One thing that a policy requires: that a guard holds, that a lease is valid, or that a deny rule does not match. */
interface Rule {
  id: string;
  passes(input: PolicyInput): boolean;
  /** Says why the rule does not pass. */
  explain(input: PolicyInput): Explanation;
}

/** Marks a failure as a condition's, so that it is not taken for a check of the gateway's that has the same id. */
function asCondition(id: string, explanation: Explanation): Explanation {
  const say = sayOf(id, explanation.say);
  return say === undefined ? explanation : { ...explanation, say };
}

export function guardRule(id: string, guard: Condition): Rule {
  return { id, passes: compileCondition(guard), explain: (input) => asCondition(id, explainGuard(guard, input)) };
}

export function denyRule(id: string, deny: Condition): Rule {
  const matches = compileCondition(deny);
  return { id, passes: (input) => !matches(input), explain: (input) => asCondition(id, explainDeny(deny, input)) };
}

/** Joins the `deny` of a house-wide rule into one deny rule, so that a block is named after the house-wide rule. */
export function houseDeny({ id, deny }: HouseRule): { condition: Condition; rule: Rule } {
  const condition = { id, any_of: deny.flatMap(branchesOf).map((all_of) => ({ all_of })) };
  const explain = (input: PolicyInput) => asCondition(id, explainHouseDeny(id, deny, input));
  return { condition, rule: { ...denyRule(id, condition), explain } };
}

/** The rule for `lease: required`. */
export function leaseRule(action: string): Rule {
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
  return {
    id: LEASE,
    passes: (input) => leaseFault(input) === "",
    explain: (input) => ({ reason: leaseFault(input) }),
  };
}
