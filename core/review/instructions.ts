// The file that holds a Skill's instructions.

/** The size up to which a SKILL.md is scanned. It leaves room for the Skill's scripts in one request. */
export const MAX_INSTRUCTIONS_BYTES = 512 * 1024;

/** Whether a path from a Skill's folder is its SKILL.md. Case does not count, because it does not on macOS or Windows. */
export const isInstructions = (path: string) => path.toLowerCase() === "skill.md";

/** Whether decoded bytes are not text. A few stray bytes stop neither an agent nor a shell, so they do not count. */
export function isBinary(text: string): boolean {
  const strays = text.length - text.replaceAll("\0", "").replaceAll("\ufffd", "").length;
  return strays > text.length / 10;
}

/** What to do about a SKILL.md that cannot be scanned. */
export const MAKE_SCANNABLE = "Save it as UTF-8, and move all but its first 256 KiB into other documents";
