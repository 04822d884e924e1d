import type { Config } from "../config/resolve.ts";
import type { LocatedIssue } from "../input/issues.ts";
import { bindRules } from "./bind.ts";
import { checkRules } from "./check.ts";
import { type CompiledPolicy, compilePolicy } from "./compile.ts";
import { loadPolicies, type PolicyFile } from "./load.ts";
import type { SkillPackage } from "./skill.ts";

interface CompiledSkill extends PolicyFile {
  policies: CompiledPolicy[];
  problems: LocatedIssue[];
}

/** Loads a Skill's policy file, applies its bindings, checks it against a home's config, and compiles it. */
export function compileSkill(
  skill: Pick<SkillPackage, "policy" | "policy_file" | "bind">,
  config: Config,
): CompiledSkill {
  const file = loadPolicies(skill.policy, skill.policy_file);
  const bound = { ...file, ...bindRules(file, skill.bind) };
  return {
    ...bound,
    policies: bound.policies.map(compilePolicy),
    problems: [...checkRules(bound, config)].map(file.locate),
  };
}
