import type { Config } from "../../../core/config/resolve.ts";
import { actionsIn } from "../../../core/devices/verbs.ts";
import { errorsAmong, FileError, type LocatedIssue } from "../../../core/input/issues.ts";
import { lint } from "../../../core/policy/analysis/lint.ts";
import { compileSkill } from "../../../core/policy/compile-skill.ts";
import type { SkillPackage } from "../../../core/policy/skill.ts";
import { readConfig } from "../../home/config.ts";
import type { Home } from "../../home/layout.ts";
import { readSkill } from "../../home/skill-folder.ts";
import { installedSkills } from "../installed-skills.ts";
import { policyFilesAt } from "./files.ts";

function checkSkill(skill: SkillPackage, config: Config): { actions: string[]; issues: LocatedIssue[] } {
  try {
    const compiled = compileSkill(skill, config);
    const warnings =
      errorsAmong(compiled.problems).length === 0 ? [...lint(compiled, config)].map(compiled.locate) : [];
    return { actions: compiled.policies.map(({ action }) => action), issues: [...compiled.problems, ...warnings] };
  } catch (error) {
    if (error instanceof FileError) return { actions: [], issues: error.problems };
    throw error;
  }
}

export interface CheckReport {
  fileCount: number;
  /** The errors of every file, and then the warnings. */
  issues: LocatedIssue[];
  /** The home's actions that neither these policies nor the installed ones cover. */
  uncovered: string[];
}

/** Checks policies against the home's config, as `skill add` would with these bindings, and lints them. */
export function checkPolicies(home: Home, paths: string[], bind: Record<string, string>): CheckReport {
  const config = readConfig(home);
  const skills = paths.flatMap(policyFilesAt).map((file) => ({ ...readSkill(file), bind }));
  const checked = skills.map((skill) => checkSkill(skill, config));

  const others = installedSkills(home).filter((installed) => !skills.some(({ name }) => name === installed.name));
  const covered = [...checked, ...others.map((skill) => checkSkill(skill, config))].flatMap(({ actions }) => actions);
  const issues = checked.flatMap((skill) => skill.issues);
  return {
    fileCount: skills.length,
    issues: [...errorsAmong(issues), ...issues.filter(({ severity }) => severity === "warning")],
    uncovered: actionsIn(config.devices).filter((action) => !covered.includes(action)),
  };
}
