import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { bindRules } from "../../../core/policy/bind.ts";
import { compilePolicy } from "../../../core/policy/compile.ts";
import { loadPolicies } from "../../../core/policy/load.ts";
import { POLICY_FILES } from "../../../core/policy/skill.ts";
import { readText } from "../../home/files.ts";
import { policyFileAt } from "../../home/skill-folder.ts";

/** A path may be a policy, its cases, a Skill's folder, or a folder of Skills. */
export function policyFilesAt(given: string): string[] {
  const path = basename(given) === "policy.test.yaml" ? dirname(given) : given;
  const isSkill = (dir: string) => POLICY_FILES.some((name) => existsSync(join(dir, name)));
  const isShelf = statSync(path, { throwIfNoEntry: false })?.isDirectory() && !isSkill(path);
  const skills = isShelf
    ? readdirSync(path)
        .map((name) => join(path, name))
        .filter(isSkill)
    : [];
  return (skills.length > 0 ? skills : [path]).map(policyFileAt);
}

export function compileFile(path: string, bind: Record<string, string> = {}) {
  const file = policyFileAt(path);
  const artifact = bindRules(loadPolicies(readText(file), file), bind);
  return { ...artifact, policies: artifact.policies.map(compilePolicy) };
}
