import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { bindRules } from "../../../core/policy/bind.ts";
import { compilePolicy } from "../../../core/policy/compile.ts";
import { loadPolicies } from "../../../core/policy/load.ts";
import { POLICY_FILES } from "../../../core/policy/skill.ts";
import { readText } from "../../home/files.ts";
import { policyFileAt } from "../../home/skill-folder.ts";

/** Lists the policy files that a path stands for. It may be a policy, its cases, a Skill's folder or a folder of Skills. */
export function policyFilesAt(given: string): string[] {
  const path = basename(given) === "policy.test.yaml" ? dirname(given) : given;
  const isSkill = (dir: string) => POLICY_FILES.some((name) => existsSync(join(dir, name)));
  const isFolderOfSkills = statSync(path, { throwIfNoEntry: false })?.isDirectory() && !isSkill(path);
  const skills = isFolderOfSkills
    ? readdirSync(path)
        .map((name) => join(path, name))
        .filter(isSkill)
    : [];
  return (skills.length > 0 ? skills : [path]).map(policyFileAt);
}

/** Loads and compiles the policy at a path, without checking it against any home. */
export function compileFile(path: string, bind: Record<string, string> = {}) {
  const file = policyFileAt(path);
  const rules = bindRules(loadPolicies(readText(file), file), bind);
  return { ...rules, policies: rules.policies.map(compilePolicy) };
}
