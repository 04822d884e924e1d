import { unknownNameMessage } from "../base/text.ts";
import { type Config, messagingPrincipals } from "../config/resolve.ts";
import { argumentFault, findVerb } from "../devices/verbs.ts";
import type { Issue } from "../input/issues.ts";
import { typeError } from "../input/value-type.ts";
import { checkLimits } from "./check-limits.ts";
import { checkMembers } from "./check-structure.ts";
import { actionError, checkApproval, checkConditions, under } from "./check-terms.ts";
import { partiesTo } from "./contracts.ts";
import { gapWhileUnknown } from "./device-denies.ts";
import { actionsRunBy } from "./groups.ts";
import { type TypeAt, typesFor } from "./path-types.ts";
import { factPath, splitFactPath } from "./paths.ts";
import { fieldsOf, predicatesIn } from "./predicate.ts";
import type { Policy, SkillRules, Transition } from "./schema.ts";

/** Checks a policy file against a home: its devices, facts and principals, and their types. */
export function* checkRules(rules: SkillRules, config: Config): Generator<Issue> {
  yield* checkMembers(rules);
  for (const [index, policy] of rules.policies.entries())
    yield* under(["policies", index], checkPolicy(policy, rules, config));
  for (const [index, transition] of rules.transitions.entries())
    yield* under(["transitions", index], checkTransition(transition, rules, config));

  // Only a warning: an error here would stop an owner from removing a principal that a contract names.
  const agents = messagingPrincipals(config);
  for (const [index, contract] of rules.contracts.entries())
    for (const id of partiesTo([contract]))
      if (!agents.includes(id))
        yield { path: ["contracts", index], severity: "warning", message: unknownNameMessage("agent", id, agents) };
}

function* checkPolicy(policy: Policy, rules: SkillRules, config: Config): Generator<Issue> {
  const badAction = actionError(policy.action, policy.group ?? policy.action, config);
  if (badAction) yield { path: ["action"], message: badAction };
  const typeAt = typesFor(policy.action, rules, config);

  yield* under(["guards"], checkConditions(policy.guards, false, typeAt, config));
  yield* under(["deny"], checkConditions(policy.deny, true, typeAt, config));
  yield* under(["approval"], checkApproval(policy, typeAt, config));
  yield* checkLimits(policy, config);
  yield* checkFreshness(policy, config);
  yield* checkDeviceDenies(policy);
}

function* checkTransition(transition: Transition, rules: SkillRules, config: Config): Generator<Issue> {
  const { on, args = {} } = transition;
  for (const action of actionsRunBy(transition)) {
    const verb = findVerb(config.devices, action);
    const badArgs = typeof verb === "object" && argumentFault(verb, args);
    if (badArgs) yield { path: ["args"], message: transition.members ? `${action}: ${badArgs}` : badArgs };
  }
  yield* under(["if"], checkConditions(transition.if ?? [], false, typesForTransitions(rules, config), config));
  if (!("fact" in on)) return;

  const fact = config.facts.get(on.fact);
  if (!fact) return yield { path: ["on", "fact"], message: unknownNameMessage("fact", on.fact, config.facts.keys()) };
  const badValue = on.value !== undefined && typeError(fact, on.value);
  if (badValue) yield { path: ["on", "value"], message: `${on.fact} ${badValue}` };
}

/** A transition's `if` is judged before there is any command, so it can read neither an envelope nor a lease. */
function typesForTransitions(rules: SkillRules, config: Config): TypeAt {
  const typeAt = typesFor("", rules, config);
  return (path) =>
    /^(envelope|state\.lease)\./.test(path)
      ? `${path} belongs to a command, and a transition's if has none. Put this condition in the action's policy`
      : typeAt(path);
}

/** Warns of a guard that requires a fact to be fresh, when nothing checks the fact's value. */
function* checkFreshness(policy: Policy, config: Config): Generator<Issue> {
  const read = new Set([...policy.guards, ...policy.deny].flatMap(fieldsOf));
  for (const [index, guard] of policy.guards.entries()) {
    for (const { field, op } of predicatesIn(guard)) {
      const { fact } = splitFactPath(field);
      if (op !== "fresher_than" || !config.facts.has(fact) || read.has(factPath(fact, "value"))) continue;
      yield {
        path: ["guards", index, "field"],
        severity: "warning",
        message: `any fresh report of ${fact} passes, whatever it says. Add a guard on state.${fact}`,
      };
    }
  }
}

/** Warns of a deny rule on a device's state that does not match while that state is unknown. */
function* checkDeviceDenies(policy: Policy): Generator<Issue> {
  for (const [index, deny] of policy.deny.entries()) {
    const gap = gapWhileUnknown(deny);
    if (!gap) continue;
    const message = `this deny ${gap}. A guard on the state that you want would block then`;
    yield { path: ["deny", index, "field"], severity: "warning", message };
  }
}
