import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Config } from "../../../core/config/resolve.ts";
import { bindRules } from "../../../core/policy/bind.ts";
import { loadPolicies, type PolicyFile } from "../../../core/policy/load.ts";
import { POLICY_FILES } from "../../../core/policy/skill.ts";
import { readConfig } from "../../home/config.ts";
import { readText } from "../../home/files.ts";
import { homeAt } from "../../home/layout.ts";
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

/** Loads the policy at a path, without checking it against any home. */
export function loadFile(path: string, bind: Record<string, string> = {}): PolicyFile {
  const name = policyFileAt(path);
  const file = loadPolicies(readText(name), name);
  return { ...file, ...bindRules(file, bind) };
}

/**
 * Reads the config of the home that `--home` names, for a tool that also works without a home. The usual home is never
 * read unasked, so that such a tool gives the same answer on every machine.
 */
export function namedConfig(dir: string | undefined): Config | undefined {
  const home = dir === undefined ? undefined : homeAt(dir);
  return home && existsSync(home.config) ? readConfig(home) : undefined;
}
