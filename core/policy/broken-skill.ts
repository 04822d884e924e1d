// The words for a broken Skill: an installed Skill that does not fit the config, and whose actions are all blocked.
import { formatCount } from "../base/text.ts";

/** Among the parts that `status` lists, a broken Skill has this before its name. */
export const SKILL_PART = "Skill ";

/** Gives the first of a Skill's problems, and counts the others. */
export function describeBreakage([first = "", ...others]: string[]): string {
  return others.length === 0 ? first : `${first} (and ${formatCount(others.length, "other problem")})`;
}

/** Says what an owner can do about these broken Skills. */
export function mendingAdvice(names: string[]): string {
  const name = names.length === 1 ? names[0] : "NAME";
  return `Mend the config and reload it, add a corrected Skill under the same name, or run: skillguard skill remove ${name}`;
}
