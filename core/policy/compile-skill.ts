import type { Config } from "../config/resolve.ts";
import { formatIssue, type LocatedIssue } from "../input/issues.ts";
import { splitAction } from "../protocol/constants.ts";
import { bindRules } from "./bind.ts";
import { checkRules } from "./check.ts";
import { type CompiledPolicy, compileWithRules } from "./compile.ts";
import { expandGroups, groupsOf } from "./groups.ts";
import { type House, rulesFor } from "./house-rules.ts";
import { loadPolicies, type PolicyFile } from "./load.ts";
import type { SkillPackage } from "./skill.ts";

interface FittedFile extends PolicyFile {
  /** One policy for each action on one device. */
  policies: CompiledPolicy[];
}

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
export function fitToHome(file: PolicyFile, house: House): FittedFile {
  const { pathAsWritten, ...expanded } = expandGroups(file, house.groups);
  return {
    ...expanded,
    policies: expanded.policies.map((policy) => {
      const groups = groupsOf(splitAction(policy.action).device, house.groups);
      return compileWithRules(policy, rulesFor(house, policy.action), groups);
    }),
    locate: (issue) => file.locate({ ...issue, path: pathAsWritten(issue.path) }),
  };
}
