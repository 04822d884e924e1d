import { existsSync } from "node:fs";
import { formatCount, formatList } from "../../../core/base/text.ts";
import type { Config } from "../../../core/config/resolve.ts";
import { actionsIn } from "../../../core/devices/verbs.ts";
import { errorsAmong, FileError, formatIssue, type LocatedIssue } from "../../../core/input/issues.ts";
import { lint } from "../../../core/policy/analysis/lint.ts";
import { compileSkill } from "../../../core/policy/fit.ts";
import type { SkillPackage } from "../../../core/policy/skill.ts";
import { type Answer, EXIT } from "../../cli/output.ts";
import { readConfig } from "../../home/config.ts";
import { type Home, homeAt } from "../../home/layout.ts";
import { readSkill } from "../../home/skill-folder.ts";
import { openStore } from "../../store/index.ts";
import { policyFilesAt } from "./files.ts";

function examine(skill: SkillPackage, config: Config): { actions: string[]; problems: LocatedIssue[] } {
  try {
    const fitted = compileSkill(skill, config);
    const doubts = errorsAmong(fitted.problems).length === 0 ? [...lint(fitted, config)].map(fitted.locate) : [];
    return { actions: fitted.policies.map(({ action }) => action), problems: [...fitted.problems, ...doubts] };
  } catch (error) {
    if (error instanceof FileError) return { actions: [], problems: error.problems };
    throw error;
  }
}

function installedIn(home: Home): SkillPackage[] {
  if (!existsSync(home.store)) return [];
  const store = openStore(home.store, { readonly: true });
  try {
    return [...store.skills.all().values()];
  } finally {
    store.close();
  }
}

export function check(paths: string[], homeDir: string | undefined, bind: Record<string, string>): Answer {
  const home = homeAt(homeDir);
  const config = readConfig(home);
  const skills = paths.flatMap(policyFilesAt).map((file) => ({ ...readSkill(file), bind }));
  const checked = skills.map((skill) => examine(skill, config));
  const problems = checked.flatMap((one) => one.problems);

  const others = installedIn(home).filter((old) => !skills.some(({ name }) => name === old.name));
  const covered = [...checked, ...others.map((skill) => examine(skill, config))].flatMap(({ actions }) => actions);
  const uncovered = actionsIn(config.devices).filter((action) => !covered.includes(action));
  const errors = errorsAmong(problems).length;
  return {
    json: { ok: errors === 0, problems, uncovered },
    lines: [
      ...problems.map(formatIssue),
      ...(uncovered.length > 0
        ? [`With no policy here or installed, and so blocked: ${formatList(uncovered, "and")}`]
        : []),
      `${formatCount(skills.length, "file")}: ${formatCount(errors, "error")}, ${formatCount(problems.length - errors, "warning")}`,
    ],
    exit: errors ? EXIT.no : EXIT.yes,
  };
}
