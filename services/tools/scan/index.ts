// `skill scan`: finds Skills, reads their folders and scans each within a time limit. It needs no home.
import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { runInNewContext } from "node:vm";
import { messageOf, SkillguardError } from "../../../core/base/errors.ts";
import type { Seconds } from "../../../core/base/time.ts";
import { isInstructions } from "../../../core/review/instructions.ts";
import { inOrder, type Scan, type SkillFile, scanSkill, unread } from "../../../core/scan/index.ts";
import { readSkillFolder } from "./folder.ts";
import { installedSkills, skillsUnder } from "./search.ts";

const TIME_LIMIT: Seconds = 8;
const GRACE: Seconds = 3;

export interface ScannedSkill extends Scan {
  /** The Skill's folder. */
  skill: string;
}

export function scanInTime(files: SkillFile[], limit: Seconds = TIME_LIMIT): Scan {
  const deadline = performance.now() + limit * 1000;
  const scan = () => scanSkill(files, () => performance.now() > deadline);
  try {
    // The scan looks at the clock only between its steps. `vm` is here for its timeout, which also ends a stuck step.
    return runInNewContext("scan()", { scan }, { timeout: Math.ceil((limit + GRACE) * 1000) });
  } catch (error) {
    const isLate = Object(error).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    const why = isLate ? "the time for this Skill ran out" : `the scan failed (${messageOf(error)})`;
    return { findings: [unread("SKILL.md", why)], permissions: {} };
  }
}

/** Scans the Skill in one folder. Whatever could not be checked is a finding, and never an error. */
export function scanFolder(dir: string, limit: Seconds = TIME_LIMIT): Scan {
  const folder = readSkillFolder(dir);
  const { findings, permissions } = scanInTime(folder.files, limit);
  return { findings: inOrder([...findings, ...folder.findings]), permissions };
}

function skillsAt(given: string): string[] {
  const skills = skillsUnder([isInstructions(basename(given)) ? dirname(given) : given]);
  if (skills.length > 0) return skills;
  const problem = existsSync(given) ? `there is no SKILL.md in or under ${given}` : `${given} does not exist`;
  throw new SkillguardError("not_found", `${problem}. Give the folder of a Skill, or a folder of Skills`);
}

/** Scans the Skills in some folders. With no folder, it scans the Skills that the hosts have installed. */
export function scanSkills(dirs: string[]): ScannedSkill[] {
  const skills = dirs.length > 0 ? dirs.flatMap(skillsAt) : installedSkills();
  return skills.map((skill) => ({ skill, ...scanFolder(skill) }));
}
