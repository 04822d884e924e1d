// Checks the config's house-wide rules. A rule that is wrong would protect nothing, so every finding is an error.
import type { Config } from "../config/resolve.ts";
import type { Issue } from "../input/issues.ts";
import { canAllHold, NO_RULES } from "./analysis/possible.ts";
import { approvalsOf } from "./approval.ts";
import { actionError, checkApproval, checkConditions, under } from "./check-terms.ts";
import { expandAction } from "./groups.ts";
import { actionsCoveredBy, type HouseRule } from "./house-rules.ts";
import { type TypeAt, typesFor } from "./path-types.ts";
import type { Condition } from "./predicate.ts";

/** Call it once the rest of the config, with its groups, is known to be right. */
export function* checkHouseRules(config: Config): Generator<Issue> {
  for (const [index, rule] of config.rules.entries()) {
    if (config.rules.findIndex(({ id }) => id === rule.id) < index)
      yield { path: ["rules", index, "id"], message: `another rule has the id "${rule.id}". Give each rule its own` };
    for (const issue of under(["rules", index], checkRule(rule, config))) yield { ...issue, severity: "error" };
  }
}

/** Stops at the first check that finds anything, because each check relies on those before it. */
function checkRule(rule: HouseRule, config: Config): Issue[] {
  for (const check of [checkActions, checkPredicates, checkPossible]) {
    const issues = [...check(rule, config)];
    if (issues.length > 0) return issues;
  }
  return [];
}

function* checkActions({ actions }: HouseRule, config: Config): Generator<Issue> {
  for (const [index, written] of actions.entries()) {
    for (const action of expandAction(written, config.groups)) {
      const message = actionError(action, written, config);
      if (message) yield { path: ["actions", index], message };
    }
  }
}

function* checkPredicates(rule: HouseRule, config: Config): Generator<Issue> {
  for (const action of actionsCoveredBy(rule, config.groups)) {
    const types = typesFor(action, NO_RULES, config);
    const typeAt: TypeAt = (path) =>
      path === "state.skill" ? "a house-wide rule belongs to no Skill, so it cannot read state.skill" : types(path);
    yield* under(["deny"], checkConditions(rule.deny, true, typeAt, config));
    yield* under(["approval"], checkApproval(rule, typeAt, config));
  }
}

function* checkPossible(rule: HouseRule, config: Config): Generator<Issue> {
  const actions = actionsCoveredBy(rule, config.groups);
  const isPossible = (conditions: Condition[]) => actions.some((action) => canAllHold(conditions, action, config));

  for (const [index, deny] of rule.deny.entries()) {
    if (isPossible([deny])) continue;
    const message = `this can never be true, so the rule ${rule.id} would deny nothing by it. Check its values`;
    yield { path: ["deny", index], message };
  }
  for (const { when } of approvalsOf(rule)) {
    if (!when || isPossible(when)) continue;
    const message = `these conditions can never all be true. If any one of them should be enough, put them under any_of`;
    yield { path: ["approval", "when"], message };
  }
}
