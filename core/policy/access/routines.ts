// What Skills do by themselves, and how an agent can set that off.
import { capitalise, describeActions } from "../../base/action-words.ts";
import { formatValues } from "../../base/labels.ts";
import { formatList } from "../../base/text.ts";
import { formatExactDuration } from "../../base/time.ts";
import type { Config } from "../../config/resolve.ts";
import { splitAction } from "../../protocol/constants.ts";
import { actionsRunBy } from "../groups.ts";
import { splitFactPath } from "../paths.ts";
import { branchesOf, fieldsOf } from "../predicate.ts";
import type { SkillRules, Transition } from "../schema.ts";
import { conditionsInWords, factName, statementOf, valueInWords } from "./statements.ts";

function triggerInWords({ on }: Transition, config: Config): string {
  if ("at" in on) return `at ${on.at}`;
  if ("after_sec" in on) return `after ${formatExactDuration(on.after_sec)}`;
  if ("action" in on) return `when “${describeActions([on.action], config)}” ends as ${formatList(on.outcome, "or")}`;
  return `when ${factName(on.fact, config)} ${on.value === undefined ? "changes" : `becomes ${valueInWords(on.value)}`}`;
}

/** Words each command that a Skill sends by itself, as in "At 23:00, if “Garage door shut” reads No: Close Garage door". */
export function routinesOf({ transitions }: Pick<SkillRules, "transitions">, config: Config): string[] {
  return transitions.flatMap((transition) => {
    const actions = actionsRunBy(transition);
    const [first] = actions;
    if (first === undefined) return [];
    const conditions = transition.if?.map((condition) =>
      branchesOf(condition).map((branch) => branch.map((predicate) => statementOf(predicate, first, config))),
    );
    const occasion = [
      transition.from && `in the state ${formatList(transition.from, "or")}`,
      triggerInWords(transition, config),
      conditions && `if ${conditionsInWords(conditions)}`,
    ];
    const device = config.devices.get(splitAction(first).device);
    const args = transition.args && device ? `, with ${formatValues(transition.args, device)}` : "";
    return `${capitalise(occasion.filter(Boolean).join(", "))}: ${describeActions(actions, config)}${args}`;
  });
}

/** Whether a Skill's own commands can follow from these facts and these actions. */
export function canSetOff({ transitions, policies }: SkillRules, facts: string[], actions: string[]): boolean {
  const isMoved = (path: string) =>
    facts.includes(splitFactPath(path).fact) ||
    actions.some((action) => path === `state.devices.${splitAction(action).device}`);
  const reacts = ({ on, if: conditions = [] }: Transition) =>
    ("fact" in on && facts.includes(on.fact)) ||
    ("action" in on && actions.includes(on.action)) ||
    conditions.flatMap(fieldsOf).some(isMoved);
  return transitions.some(reacts) || policies.some(({ to, action }) => to && actions.includes(action));
}
