// Finds what is legal in a policy file, but cannot be what its author meant.
import type { Config } from "../../config/resolve.ts";
import type { Issue } from "../../input/issues.ts";
import { splitFactPath } from "../paths.ts";
import type { Policy, SkillRules } from "../schema.ts";
import { reachableStates } from "../state-machine.ts";
import { createBudget, type Spend } from "./budget.ts";
import { predicatesOf, realSender } from "./counterexample.ts";
import { all, type Formula, not, ofCondition, ofPolicy } from "./formula.ts";
import { possibleInputs } from "./possible.ts";
import { search } from "./search.ts";

function* lintPolicy(policy: Policy, rules: SkillRules, config: Config, spend: Spend): Generator<Issue> {
  const { action, guards, owner_override, skill_override } = policy;
  const world = all(realSender([policy]), possibleInputs([...guards, ...policy.deny], action, rules, config));
  const holding = (kept: Policy["guards"]) =>
    ofPolicy({ ...policy, guards: kept, owner_override: false, skill_override: false }, config.owners);
  const isImpossible = (...parts: Formula[]) => search(all(...parts, world), spend) === "none";

  if (isImpossible(holding(guards))) {
    const isMeant = owner_override || skill_override;
    const message = `this policy can never allow ${action}${isMeant ? ", but by an override" : ""}: its conditions cannot all hold`;
    return yield { path: ["action"], message, severity: isMeant ? "warning" : "error" };
  }
  // Go from the last guard to the first, so that of two guards that say the same, only the repeat is reported.
  let kept = guards;
  for (const [index, guard] of [...guards.entries()].reverse()) {
    const others = kept.toSpliced(index, 1);
    if (!isImpossible(not(ofCondition(guard)), holding(others))) continue;
    kept = others;
    const message = `${guard.id ? `the guard ${guard.id}` : "this guard"} is redundant: it holds whenever the rest of the policy does`;
    yield { path: ["guards", index], message, severity: "warning" };
  }
  if (policy.review && !(config.review.model && [...config.principals.values()].some(({ host }) => host))) {
    const message = "with no review.model, or no agent that names its host, this blocks every command";
    yield { path: ["review"], message, severity: "warning" };
  }
  for (const predicate of predicatesOf(policy)) {
    const { fact } = splitFactPath(predicate.field);
    const sources = new Set(config.facts.get(fact)?.sources).size;
    if (predicate.op === "quorum" && predicate.count > sources)
      yield {
        path: ["guards"],
        message: `a quorum of ${predicate.count} can never hold: ${fact} has ${sources === 1 ? "one source" : `${sources} sources`}`,
      };
  }
}

function* lintMachine(rules: SkillRules): Generator<Issue> {
  const { states, policies, transitions, contracts } = rules;
  const reached = reachableStates(rules);
  for (const [index, state] of states.entries())
    if (!reached.has(state)) yield { path: ["states", index], message: `the state ${state} is unreachable` };

  for (const [index, { run }] of transitions.entries()) {
    const policy = policies.find(({ action }) => action === run);
    if (policy && (policy.lease || policy.review) && !policy.skill_override) {
      const message = `a Skill has no lease and no user, so ${run} will be blocked. Give its policy skill_override: true`;
      yield { path: ["transitions", index, "run"], message };
    }
  }

  for (const [index, { from, to, types }] of contracts.entries()) {
    const answers = contracts.some(
      (reply) =>
        reply.types.includes("result") &&
        to.some((id) => reply.from.includes(id)) &&
        from.some((id) => reply.to.includes(id)),
    );
    if (!answers && types.some((type) => type === "command" || type === "delegation"))
      yield {
        path: ["contracts", index],
        message: "no contract lets a result come back, so such a task can never end",
      };
  }
}

/**
 * Finds policies that can never allow, redundant guards, unreachable states, and contracts under which a task can never
 * end.
 */
export function* lint(rules: SkillRules, config: Config): Generator<Issue> {
  const spend = createBudget();
  for (const [index, policy] of rules.policies.entries())
    for (const issue of lintPolicy(policy, rules, config, spend))
      yield { ...issue, path: ["policies", index, ...issue.path] };
  for (const issue of lintMachine(rules)) yield { ...issue, severity: "warning" };
}
