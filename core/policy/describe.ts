// A policy in words, for the owner who is asked to confirm it. Nothing is shortened: a long value could hide its end.
import { canonical } from "../base/json.ts";
import { formatList } from "../base/text.ts";
import { formatDuration } from "../base/time.ts";
import { describePredicate } from "./explain.ts";
import { branchesOf, type Condition, type Predicate } from "./predicate.ts";
import type { Policy, Transition } from "./schema.ts";

const asWritten = ({ id: _, field, op, ...operands }: Predicate) =>
  `${field} ${op} ${Object.values(operands)
    .filter((operand) => operand !== undefined)
    .map(canonical)
    .join(" ")}`;

function inWords(condition: Condition, describe: (predicate: Predicate) => string): string {
  const branches = branchesOf(condition).map((branch) => branch.map(describe).join(" and "));
  return branches.length > 1 ? `either ${branches.join(", or ")}` : branches.join();
}

/** Lists everything that a policy requires, in one line. */
export function describePolicy(policy: Policy): string {
  const { from, lease, guards, deny, review, approval, owner_override, skill_override, expires_after_sec } = policy;
  return [
    from && `the Skill must be in the state ${formatList(from, "or")}`,
    lease && "the sender must hold a lease",
    ...guards.map((guard) => inWords(guard, describePredicate)),
    ...deny.map((condition) => `denied if ${inWords(condition, asWritten)}`),
    review && "the user's request must justify it",
    approval && "an owner must approve it",
    owner_override && "owners skip the guards",
    skill_override && "the Skill itself skips the guards",
    `a command may wait ${expires_after_sec} s for its device`,
  ]
    .filter(Boolean)
    .join("; ");
}

/** Says what triggers a transition, such as "when presence becomes true". */
export function describeTrigger({ on }: Transition): string {
  if ("after_sec" in on) return `after ${formatDuration(on.after_sec)}`;
  if ("action" in on) return `when ${on.action} ends as ${formatList(on.outcome, "or")}`;
  return `when ${on.fact} ${on.value === undefined ? "changes" : `becomes ${canonical(on.value)}`}`;
}

/** Says when a transition sends its command, and what it sends. */
export function describeTransition(transition: Transition): string {
  const { from, run, args } = transition;
  const where = from ? `in ${formatList(from, "or")}` : "in any state";
  return `${where}, ${describeTrigger(transition)}, it sends ${run}${args ? ` with ${canonical(args)}` : ""}`;
}
