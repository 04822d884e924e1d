import { unknownNameMessage } from "../base/text.ts";
import type { Issue, Path } from "../input/issues.ts";
import { splitAction } from "../protocol/constants.ts";
import { actionsRunBy } from "./groups.ts";
import type { Policy, SkillRules } from "./schema.ts";

const notOwnMessage = (action: string) =>
  `${action} has no policy in this file, and a Skill may use only its own actions`;

/** Checks that the states and actions which a policy file refers to are in that file. This needs no home. */
export function* checkStructure({ policies, states, initial, transitions }: SkillRules): Generator<Issue> {
  const actions = policies.map(({ action }) => action);

  function* checkState(name: string | undefined, path: Path): Generator<Issue> {
    if (name === undefined || states.includes(name)) return;
    yield {
      path,
      message: states.length > 0 ? unknownNameMessage("state", name, states) : `list ${name} under states`,
    };
  }

  function* checkFromAndTo({ from = [], to }: { from?: string[]; to?: string }, path: Path): Generator<Issue> {
    for (const [index, name] of from.entries()) yield* checkState(name, [...path, "from", index]);
    yield* checkState(to, [...path, "to"]);
  }

  // Only the home can tell whether a name is a group. So this compares verbs, and `checkMembers` compares devices.
  function* checkOwnAction(action: string | undefined, path: Path): Generator<Issue> {
    if (action === undefined || actions.some((own) => splitAction(own).verb === splitAction(action).verb)) return;
    yield { path, message: notOwnMessage(action) };
  }

  if (states.length > 0 && initial === undefined) yield { path: ["states"], message: "states needs an initial state" };
  if (new Set(states).size < states.length) yield { path: ["states"], message: "states names one state twice" };
  yield* checkState(initial, ["initial"]);

  for (const [index, policy] of policies.entries()) {
    if (actions.indexOf(policy.action) < index)
      yield { path: ["policies", index, "action"], message: `${policy.action} already has a policy in this file` };
    yield* checkFromAndTo(policy, ["policies", index]);
  }

  for (const [index, transition] of transitions.entries()) {
    const path = ["transitions", index];
    const { on, run, args } = transition;
    yield* checkFromAndTo(transition, path);
    yield* checkOwnAction(run, [...path, "run"]);
    yield* checkOwnAction("action" in on ? on.action : undefined, [...path, "on", "action"]);
    if (args && !run) yield { path: [...path, "args"], inKey: true, message: "args needs run" };
  }
}

/** Checks a file whose groups have been expanded: each action has one policy, and transitions use only those actions. */
export function* checkMembers({ policies, transitions }: SkillRules): Generator<Issue> {
  const byAction = new Map<string, Policy>();
  for (const [index, policy] of policies.entries()) {
    const first = byAction.get(policy.action);
    if (first) yield { path: ["policies", index, "action"], message: overlapMessage(first, policy) };
    else byAction.set(policy.action, policy);
  }

  for (const [index, transition] of transitions.entries()) {
    const { on } = transition;
    for (const action of actionsRunBy(transition))
      if (!byAction.has(action)) yield { path: ["transitions", index, "run"], message: notOwnMessage(action) };
    if ("action" in on && !byAction.has(on.action))
      yield { path: ["transitions", index, "on", "action"], message: notOwnMessage(on.action) };
  }
}

/** Neither policy wins, because the loser's guards would be dropped without a word. */
function overlapMessage(first: Policy, second: Policy): string {
  const { action } = first;
  const { device } = splitAction(action);
  return (
    `${first.group ?? action} and ${second.group ?? action} both give ${action} a policy, and an action can have only one. ` +
    `Use a group without ${device}, or keep the group's policy and add a house-wide rule for ${action}`
  );
}
