// Lists the folder of the Skill that is cleaned, and writes its copy. No link is followed, and the original is only read.
import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { isWithin, realPath } from "../../../adapters/hosts/shared/files.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import type { Cleaning } from "../../../core/clean/index.ts";
import { withoutLines } from "../../../core/clean/lines.ts";

/** A copy is made by another user than its author, so it keeps no set-user-id bit. */
const PERMISSION_BITS = 0o777;

export interface Entry {
  /** The path from the Skill's folder. */
  path: string;
  kind: "folder" | "file" | "other";
  mode: number;
}

/** Lists all that is in a folder, each folder before what is in it. Git's history holds the poison, and is left out. */
export function entriesOf(root: string, folder = ""): Entry[] {
  const paths = readdirSync(join(root, folder))
    .sort()
    .map((name) => join(folder, name));
  return paths
    .filter((path) => path !== ".git")
    .flatMap((path) => {
      const stats = lstatSync(join(root, path));
      const kind = stats.isDirectory() ? "folder" : stats.isFile() ? "file" : "other";
      const entry: Entry = { path, kind, mode: stats.mode & PERMISSION_BITS };
      return kind === "folder" ? [entry, ...entriesOf(root, path)] : [entry];
    });
}

/** Throws unless a copy can be written to `out` without touching the original, or anything else that is there. */
export function checkDestination(out: string, original: string): void {
  const refuse = (why: string) =>
    new SkillguardError("invalid", `--out ${out} ${why}. Give a new or empty folder outside the Skill`);
  const real = realPath(resolve(out));
  if (real === original) throw refuse("is the Skill's own folder");
  if (isWithin(original, real)) throw refuse("lies in the Skill");
  if (isWithin(real, original)) throw refuse("holds the Skill");
  const stats = lstatSync(resolve(out), { throwIfNoEntry: false });
  if (stats && !stats.isDirectory()) throw refuse(stats.isSymbolicLink() ? "is a link" : "is not a folder");
  if (stats && readdirSync(real).length > 0) throw refuse("is not empty");
}

/** Removes lines from a file, and changes no other byte. Latin-1 keeps even the bytes that are not valid UTF-8. */
function bytesWithout(file: string, lines: readonly number[]): Buffer {
  const bytes = readFileSync(file);
  if (bytes[0] === 0xff && bytes[1] === 0xfe)
    return Buffer.from(withoutLines(bytes.toString("utf16le"), lines), "utf16le");
  const byteOrderMark = Buffer.from("\ufeff").toString("latin1");
  return Buffer.from(withoutLines(bytes.toString("latin1"), lines, byteOrderMark), "latin1");
}

export function writeCopy(entries: Entry[], original: string, out: string, { removed, dropped }: Cleaning): void {
  const kept = entries.filter(({ kind, path }) => kind !== "other" && !dropped.includes(path));
  mkdirSync(out, { recursive: true });
  for (const { kind, path, mode } of kept) {
    const [from, to, lines] = [join(original, path), join(out, path), removed.get(path)];
    if (kind === "folder") mkdirSync(to, { mode: 0o700 });
    else if (lines) writeFileSync(to, bytesWithout(from, lines), { flag: "wx", mode });
    else copyFileSync(from, to, constants.COPYFILE_EXCL);
  }
  // A folder gets its mode after what is in it, since that mode may forbid writing.
  for (const { path, mode } of kept.toReversed()) chmodSync(join(out, path), mode);
}
