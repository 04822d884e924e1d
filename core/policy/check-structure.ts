import { unknownNameMessage } from "../base/text.ts";
import type { Issue, Path } from "../input/issues.ts";
import type { SkillRules } from "./schema.ts";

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

  function* checkOwnAction(action: string | undefined, path: Path): Generator<Issue> {
    if (action === undefined || actions.includes(action)) return;
    yield { path, message: `${action} has no policy in this file, and a Skill may use only its own actions` };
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
