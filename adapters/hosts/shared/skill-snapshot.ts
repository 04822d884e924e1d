import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { MAX_SCRIPT_BYTES } from "../../../core/review/limits.ts";
import { type SkillSnapshot, takeSnapshot } from "../../../core/review/snapshot.ts";
import { attempt, readTextFile } from "./files.ts";

const MAX_SKILL_FILES = 2000;

/**
 * Reads a Skill's text files for review. Links are not followed, so that a Skill cannot have a file from outside itself
 * sent to the model.
 */
export function snapshotOf(folder: string): SkillSnapshot {
  const paths: string[] = [];
  const pending = attempt(() => lstatSync(join(folder, "SKILL.md"))) ? [""] : [];
  for (const dir of pending) {
    for (const entry of attempt(() => readdirSync(join(folder, dir), { withFileTypes: true })) ?? []) {
      if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
      if (entry.isFile() || entry.isSymbolicLink()) paths.push(join(dir, entry.name));
      else if (entry.isDirectory() && paths.length < MAX_SKILL_FILES) pending.push(join(dir, entry.name));
    }
  }
  return takeSnapshot(paths, (path) => {
    const file = join(folder, path);
    return attempt(() => lstatSync(file))?.isFile() ? readTextFile(file, 16 * MAX_SCRIPT_BYTES).text : undefined;
  });
}
