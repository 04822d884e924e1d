import { formatCount } from "../../../core/base/text.ts";
import { describeBreakage, mendingAdvice } from "../../../core/policy/broken-skill.ts";
import { loadSkill } from "../../gateway/skills/registry.ts";
import { installedSkills } from "../installed-skills.ts";
import { type Check, failure, ok } from "./check.ts";

/** Looks for installed Skills that do not fit the config file. The gateway would block all of their actions. */
export const skills: Check = (home, config) => {
  const installed = installedSkills(home).map((skill) => loadSkill(skill, config));
  const broken = installed.filter(({ problems }) => problems.length > 0);
  if (broken.length === 0) return ok(`${formatCount(installed.length, "Skill")} installed, and none is broken`);
  const details = broken.map(({ name, problems }) => `the Skill ${name} is broken: ${describeBreakage(problems)}`);
  return failure(details.join("; "), mendingAdvice(broken.map(({ name }) => name)));
};
