// Checks a policy's `budget` and `max_change` against the arguments of its verb.
import { unknownNameMessage } from "../base/text.ts";
import type { Config } from "../config/resolve.ts";
import { defaultArgsOf } from "../devices/default-args.ts";
import { findVerb, makesSafe, type Verb } from "../devices/verbs.ts";
import type { Issue } from "../input/issues.ts";
import { splitAction } from "../protocol/constants.ts";
import type { Budget, Limits, MaxChange } from "./budget.ts";

export function* checkLimits({ action, budget = [], max_change }: Limits, config: Config): Generator<Issue> {
  const verb = findVerb(config.devices, action);
  if (typeof verb === "string") return;
  const { device: id, verb: name } = splitAction(action);
  const device = config.devices.get(id);

  for (const [index, limit] of budget.entries())
    for (const issue of checkSum(action, limit, verb, config))
      yield { ...issue, path: ["budget", index, ...issue.path] };
  if (max_change) yield* checkMaxChange(action, max_change, verb);

  if (budget.length > 0 && device && makesSafe(device, name)) {
    const message = `once this budget is used up, no agent and no Skill can send ${action}, which makes ${id} safe. Put the budget on the opposite action`;
    yield { path: ["budget"], inKey: true, severity: "warning", message };
  }
}

function* checkSum(action: string, budget: Budget, verb: Verb, config: Config): Generator<Issue> {
  if (!("sum" in budget)) return;
  const { sum, max } = budget;
  const fault = numberFault(action, sum, verb);
  const advice = verb.args.size === 0 ? ". To limit how often it runs, write count in place of sum and max" : "";
  if (fault) return yield { path: ["sum"], message: fault + advice };

  const { min = -Infinity, max: most = Infinity, optional } = verb.args.get(sum) ?? {};
  // A negative amount counts by its size.
  const smallest = Math.max(0, min, -most);
  if (smallest > max) {
    const message = `no command can fit this budget, because ${sum} counts at least ${smallest}. Raise max to ${smallest} or more`;
    return yield { path: ["max"], message };
  }

  const usual = defaultArgsOf(config.devices, action)[sum];
  if (!optional || (typeof usual === "number" && usual <= max)) return;
  const why = usual === undefined ? `${sum} has no default` : `${sum} is ${usual} by default, which is above max`;
  yield { path: ["sum"], severity: "warning", message: `${why}, so a command that leaves it out is always blocked` };
}

function* checkMaxChange(action: string, { arg, by }: MaxChange, verb: Verb): Generator<Issue> {
  const fault = numberFault(action, arg, verb);
  if (fault) return yield { path: ["max_change", "arg"], message: fault };

  const { min = -Infinity, max = Infinity } = verb.args.get(arg) ?? {};
  if (by < max - min) return;
  const message = `this limits nothing, because ${arg} only goes from ${min} to ${max}. Lower it`;
  yield { path: ["max_change", "by"], severity: "warning", message };
}

/** Says why a name is not that of a numeric argument of the verb, or returns undefined if it is. */
function numberFault(action: string, name: string, { args }: Verb): string | undefined {
  if (args.size === 0) return `${action} takes no arguments`;
  const type = args.get(name)?.type;
  if (type === undefined) return unknownNameMessage("argument", name, args.keys());
  return type === "number" ? undefined : `${name} is a ${type}, and only a number can be limited`;
}
