import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isInstructions } from "../../../core/review/instructions.ts";
import { MAX_SCRIPT_BYTES } from "../../../core/review/limits.ts";
import { digestOfContents, type SkillContents } from "../../../core/review/skill-contents.ts";
import { type SkillSnapshot, takeSnapshot } from "../../../core/review/snapshot.ts";
import { attempt, isSkill, readTextFile, textOf } from "./files.ts";
import { contentsOf } from "./skill-contents.ts";

const MAX_SKILL_FILES = 2000;

/**
 * Reads a Skill's text files for review. Links are not followed, so that a Skill cannot have a file from outside itself
 * sent to the model.
 */
export function snapshotOf(folder: string): SkillSnapshot {
  const paths: string[] = [];
  const pending = isSkill(folder) ? [""] : [];
  for (const dir of pending) {
    for (const entry of attempt(() => readdirSync(join(folder, dir), { withFileTypes: true })) ?? []) {
      if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
      if (entry.isFile() || entry.isSymbolicLink()) paths.push(join(dir, entry.name));
      else if (entry.isDirectory() && paths.length < MAX_SKILL_FILES) pending.push(join(dir, entry.name));
    }
  }
  return takeSnapshot(paths, (path) => {
    const file = join(folder, path);
    const decode = isInstructions(path) ? textOf : undefined;
    return attempt(() => lstatSync(file))?.isFile()
      ? readTextFile(file, 16 * MAX_SCRIPT_BYTES, decode).text
      : undefined;
  });
}

/** Returns all of a Skill's files, and its snapshot with their digest. A folder that is no Skill has no contents. */
export function readForReview(folder: string): { snapshot: SkillSnapshot; contents?: SkillContents } {
  const contents = isSkill(folder) ? contentsOf(folder) : undefined;
  return { snapshot: { ...snapshotOf(folder), digest: contents && digestOfContents(contents) }, contents };
}
