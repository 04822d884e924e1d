// Reads a stranger's Skill folder for a scan. Nothing in the folder can stop the reading, or lead it out of the folder.
import { type Dirent, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { instructionsNameIn, isWithin, textOf } from "../../../adapters/hosts/shared/files.ts";
import { codeOf, messageOf } from "../../../core/base/errors.ts";
import { isInstructions, MAKE_SCANNABLE, MAX_INSTRUCTIONS_BYTES } from "../../../core/review/instructions.ts";
import { type Finding, MAX_SKILL_CHARACTERS, type SkillFile, unread } from "../../../core/scan/index.ts";

const MAX_FILE_MB = 1;
const MAX_ENTRIES = 2000;
/** More is read than a scan takes, so that the scan can choose the most important files. */
const MAX_BYTES = 8 * MAX_SKILL_CHARACTERS;
/** Tools fill these folders with other people's files. Only the files in them that SKILL.md names are read. */
const VENDORED = /^(\.git|node_modules|\.?venv)$/;

export interface SkillFolder {
  files: SkillFile[];
  /** One for each thing that was not read. */
  findings: Finding[];
}

export function readSkillFolder(dir: string): SkillFolder {
  const root = realpathSync(dir);
  const found: SkillFolder = { files: [], findings: [] };
  let room = MAX_BYTES;

  /** Reads a file, or says why not. */
  function readFile(path: string): string | undefined {
    const real = realpathSync(join(root, path));
    if (!isWithin(root, real)) return "it is a link that leads out of the Skill's folder";
    const stats = statSync(real);
    if (!stats.isFile()) return stats.isDirectory() ? "it is a link to a folder" : "it is not an ordinary file";
    if (isInstructions(path) && stats.size > MAX_INSTRUCTIONS_BYTES)
      return `it is larger than ${MAX_INSTRUCTIONS_BYTES / 1024} KiB. ${MAKE_SCANNABLE}`;
    if (stats.size > MAX_FILE_MB * 1e6) return `it is larger than ${MAX_FILE_MB} MB`;
    if (stats.size > room) return `the Skill's files are larger than ${MAX_BYTES / 1e6} MB in all`;
    const text = textOf(readFileSync(real));
    if (text === undefined) return `it is a binary file${isInstructions(path) ? `. ${MAKE_SCANNABLE}` : ""}`;
    room -= stats.size;
    found.files.push({ path, text });
    return undefined;
  }

  function tryTo(path: string, read: (path: string) => string | undefined): void {
    let why: string | undefined;
    try {
      why = read(path);
    } catch (error) {
      why =
        codeOf(error) === "ENOENT" ? "it leads to nothing" : `it cannot be read (${codeOf(error) ?? messageOf(error)})`;
    }
    if (why) found.findings.push(unread(path, why));
  }

  const main = instructionsNameIn(root) ?? "SKILL.md";
  tryTo(main, readFile);
  const named = [...new Set(found.files[0]?.text.match(/[\w@./-]+\w/g))];
  const pending: [path: string, entry: Dirent][] = [];

  function readFolder(path: string): string | undefined {
    if (!VENDORED.test(posix.basename(path))) {
      for (const entry of readdirSync(join(root, path), { withFileTypes: true }))
        pending.push([posix.join(path, entry.name), entry]);
      return undefined;
    }
    const inside = named
      .filter((word) => word.includes(`${path}/`))
      .map((word) => word.slice(word.indexOf(`${path}/`)));
    for (const file of inside.slice(0, 100)) tryTo(posix.normalize(file), readFile);
    return "it holds other people's files, and only those that SKILL.md names were read";
  }

  tryTo(".", readFolder);
  for (const [at, [path, entry]] of pending.entries()) {
    if (at === MAX_ENTRIES) {
      found.findings.push(unread(path, `the Skill has more than ${MAX_ENTRIES} files, and the scan stopped here`));
      break;
    }
    if (path !== main) tryTo(path, entry.isDirectory() ? readFolder : readFile);
  }
  return found;
}
