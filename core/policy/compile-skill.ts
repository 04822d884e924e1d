import { unitOf } from "../base/labels.ts";
import type { Config } from "../config/resolve.ts";
import { verbsOf } from "../devices/verbs.ts";
import { formatIssue, type LocatedIssue } from "../input/issues.ts";
import { splitAction } from "../protocol/constants.ts";
import { bindRules } from "./bind.ts";
import { checkRules } from "./check.ts";
import { type CompiledPolicy, compileWithRules } from "./compile.ts";
import { expandGroups, groupsOf } from "./groups.ts";
import { type House, rulesFor } from "./house-rules.ts";
import { loadPolicies, type PolicyFile } from "./load.ts";
import { factPath } from "./paths.ts";
import type { SkillPackage } from "./skill.ts";

interface FittedFile extends PolicyFile {
  /** One policy for each action on one device. */
  policies: CompiledPolicy[];
}

type Units = Partial<Pick<Config, "facts" | "devices">>;

interface CompiledSkill extends FittedFile {
  problems: LocatedIssue[];
}

/** Loads a Skill's policy file, applies its bindings, compiles it for a home, and checks it against that home's config. */
export function compileSkill(
  skill: Pick<SkillPackage, "policy" | "policy_file" | "bind">,
  config: Config,
): CompiledSkill {
  const file = loadPolicies(skill.policy, skill.policy_file);
  const fitted = fitToHome({ ...file, ...bindRules(file, skill.bind) }, config);
  const issues = [...checkRules({ ...fitted, policies: fitted.policies.map(({ own }) => own) }, config)];
  // A mistake in a group's policy is found once for each member.
  const distinct = new Map(issues.map(fitted.locate).map((issue) => [formatIssue(issue), issue]));
  return { ...fitted, problems: [...distinct.values()] };
}

/** Expands a file's groups, and compiles each policy with the house-wide rules that cover it. It checks nothing. */
export function fitToHome(file: PolicyFile, house: House & Units): FittedFile {
  const { pathAsWritten, ...expanded } = expandGroups(file, house.groups);
  return {
    ...expanded,
    policies: expanded.policies.map((policy) => {
      const groups = groupsOf(splitAction(policy.action).device, house.groups);
      return compileWithRules(policy, rulesFor(house, policy.action), {
        groups,
        units: unitsFor(policy.action, house),
      });
    }),
    locate: (issue) => file.locate({ ...issue, path: pathAsWritten(issue.path) }),
  };
}

/** The units of the facts, and of an action's arguments, by path. */
function unitsFor(action: string, { facts, devices }: Units): Map<string, string> {
  const units = new Map<string, string>();
  for (const [name, { unit }] of facts ?? []) if (unit) units.set(factPath(name, "value"), unit);

  const { verb, device: id } = splitAction(action);
  const device = devices?.get(id);
  if (!device) return units;
  for (const name of verbsOf(device).get(verb)?.args.keys() ?? []) {
    const unit = unitOf(name, device);
    // A reason already names the argument, so "seconds is 90 s" would say it twice.
    if (unit && name !== "seconds") units.set(`envelope.payload.args.${name}`, unit);
  }
  return units;
}
