import type { Config } from "../config/resolve.ts";
import type { Problem } from "../input/issues.ts";
import { bindArtifact } from "./bind.ts";
import { checkArtifact } from "./check.ts";
import { type CompiledPolicy, compilePolicy } from "./compile.ts";
import { loadPolicies, type PolicyFile } from "./load.ts";
import type { SkillPackage } from "./skill.ts";

interface FittedSkill extends PolicyFile {
  policies: CompiledPolicy[];
  problems: Problem[];
}

/** A Skill's policy file as it applies to one home: loaded, bound, checked and compiled. */
export function fitSkill(skill: Pick<SkillPackage, "policy" | "policy_file" | "bind">, config: Config): FittedSkill {
  const file = loadPolicies(skill.policy, skill.policy_file);
  const bound = { ...file, ...bindArtifact(file, skill.bind) };
  return {
    ...bound,
    policies: bound.policies.map(compilePolicy),
    problems: [...checkArtifact(bound, config)].map(file.locate),
  };
}
