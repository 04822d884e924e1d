import { unknownNameMessage } from "../base/text.ts";
import type { Issue, Path } from "../input/issues.ts";
import type { SkillRules } from "./schema.ts";

/** How a file's parts refer to each other, which needs no home to check. */
export function* checkStructure({ policies, states, initial, transitions }: SkillRules): Generator<Issue> {
  const actions = policies.map(({ action }) => action);

  function* state(name: string | undefined, path: Path): Generator<Issue> {
    if (name === undefined || states.includes(name)) return;
    yield {
      path,
      message: states.length > 0 ? unknownNameMessage("state", name, states) : `list ${name} under states`,
    };
  }

  function* ends({ from = [], to }: { from?: string[]; to?: string }, path: Path): Generator<Issue> {
    for (const [index, name] of from.entries()) yield* state(name, [...path, "from", index]);
    yield* state(to, [...path, "to"]);
  }

  function* own(action: string | undefined, path: Path): Generator<Issue> {
    if (action === undefined || actions.includes(action)) return;
    yield { path, message: `${action} has no policy in this file, and a Skill may use only its own actions` };
  }

  if (states.length > 0 && initial === undefined) yield { path: ["states"], message: "states needs an initial state" };
  if (new Set(states).size < states.length) yield { path: ["states"], message: "states names one state twice" };
  yield* state(initial, ["initial"]);

  for (const [index, policy] of policies.entries()) {
    if (actions.indexOf(policy.action) < index)
      yield { path: ["policies", index, "action"], message: `${policy.action} already has a policy in this file` };
    yield* ends(policy, ["policies", index]);
  }

  for (const [index, transition] of transitions.entries()) {
    const path = ["transitions", index];
    const { on, run, args } = transition;
    yield* ends(transition, path);
    yield* own(run, [...path, "run"]);
    yield* own("action" in on ? on.action : undefined, [...path, "on", "action"]);
    if (args && !run) yield { path: [...path, "args"], inKey: true, message: "args needs run" };
  }
}
