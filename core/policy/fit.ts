import type { Config } from "../config/resolve.ts";
import type { LocatedIssue } from "../input/issues.ts";
import { bindRules } from "./bind.ts";
import { checkRules } from "./check.ts";
import { type CompiledPolicy, compilePolicy } from "./compile.ts";
import { loadPolicies, type PolicyFile } from "./load.ts";
import type { SkillPackage } from "./skill.ts";

interface FittedSkill extends PolicyFile {
  policies: CompiledPolicy[];
  problems: LocatedIssue[];
}

/** A Skill's policy file as it applies to one home: loaded, bound, checked and compiled. */
export function compileSkill(
  skill: Pick<SkillPackage, "policy" | "policy_file" | "bind">,
  config: Config,
): FittedSkill {
  const file = loadPolicies(skill.policy, skill.policy_file);
  const bound = { ...file, ...bindRules(file, skill.bind) };
  return {
    ...bound,
    policies: bound.policies.map(compilePolicy),
    problems: [...checkRules(bound, config)].map(file.locate),
  };
}
