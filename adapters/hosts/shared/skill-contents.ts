// Reads all of a Skill's folder, for the gateway to scan and for an owner to accept.
import { isUtf8 } from "node:buffer";
import { lstatSync, readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import { digestOf, sha256 } from "../../../core/base/digest.ts";
import { isCredential } from "../../../core/effects/engine/path-classes.ts";
import { isInstructions, MAX_INSTRUCTIONS_BYTES } from "../../../core/review/instructions.ts";
import { MAX_SCRIPT_BYTES, SCANNED_BYTES, SCANNED_FILES } from "../../../core/review/limits.ts";
import { isDocument, type SkillContents, type TextFile } from "../../../core/review/skill-contents.ts";
import { attempt, realPath, textOf } from "./files.ts";

const MAX_ENTRIES = 10_000;
const MAX_NAMED_DEPENDENCIES = 100;
/** After this much, a file is known by its size and the time of its last change, so that no review is slow. */
const MAX_HASHED_BYTES = 32 * 1024 * 1024;

const DEPENDENCY = /(^|\/)(node_modules|\.?venv|__pycache__)\//;
const SCRIPT = /\.(py|[cm]?[jt]s|(ba|z)?sh|rb|pl|php|ps1)$/;

/** The order in which files get the room in a request. Installed packages come last. */
const FIRST: ((path: string) => boolean)[] = [
  isInstructions,
  (path) => !DEPENDENCY.test(path) && SCRIPT.test(path),
  (path) => !DEPENDENCY.test(path) && isDocument(path),
  (path) => !DEPENDENCY.test(path),
  () => true,
];

/** A document or a script is never taken for binary, or else padding it with zeros would hide it from the scan. */
const decode = (path: string, bytes: Buffer) =>
  textOf(bytes) ?? (isDocument(path) || SCRIPT.test(path) ? bytes.toString() : undefined);

/** Lists the words of a Skill's instructions that point into installed packages. Only those files of them are scanned. */
function dependenciesNamedIn(instructions: string): string[] {
  const words = new Set(
    instructions.match(/[\w@./-]+/g)?.map((word) => (word.endsWith(".") ? word.slice(0, -1) : word)),
  );
  return [...words].filter((word) => DEPENDENCY.test(word)).slice(0, MAX_NAMED_DEPENDENCIES);
}

/** Lists everything but folders. Git's own files are left out, because `git status` changes them. */
function pathsUnder(folder: string): { paths: string[]; isWhole: boolean } {
  const paths: string[] = [];
  const folders = [""];
  for (const dir of folders) {
    if (paths.length + folders.length > MAX_ENTRIES) return { paths: paths.slice(0, MAX_ENTRIES), isWhole: false };
    for (const entry of attempt(() => readdirSync(join(folder, dir), { withFileTypes: true })) ?? [])
      if (join(dir, entry.name) !== ".git") (entry.isDirectory() ? folders : paths).push(join(dir, entry.name));
  }
  return { paths, isWhole: true };
}

/** Reads a Skill. The text of a secret file is never included, and no link is followed but a linked SKILL.md. */
export function contentsOf(folder: string): SkillContents {
  const { paths, isWhole } = pathsUnder(folder);
  const ranked = paths.sort().map((path) => ({ path, rank: FIRST.findIndex((passes) => passes(path)) }));
  const files: TextFile[] = [];
  const rest: [path: string, fingerprint: string][] = [];
  let named: string[] = [];
  let [room, hashed] = [SCANNED_BYTES, 0];

  for (const { path } of ranked.sort((a, b) => a.rank - b.rank)) {
    const file = join(folder, path);
    const isMain = isInstructions(path) && !isCredential(realPath(file));
    const stats = attempt(() => (isMain ? statSync(file) : lstatSync(file)));
    const isRead = stats?.isFile() && hashed + stats.size <= MAX_HASHED_BYTES;
    const bytes = isRead ? attempt(() => readFileSync(file)) : undefined;
    if (!bytes) {
      rest.push([path, attempt(() => `link ${readlinkSync(file)}`) ?? `${stats?.size} bytes at ${stats?.ctimeMs}`]);
      continue;
    }
    hashed += bytes.length;
    const limit = isMain ? MAX_INSTRUCTIONS_BYTES : MAX_SCRIPT_BYTES;
    const hasRoom = bytes.length <= Math.min(room, limit) && files.length < SCANNED_FILES;
    const isWanted = !DEPENDENCY.test(path) || named.some((word) => word.endsWith(path));
    const text = hasRoom && isWanted && !isCredential(`/${path}`) ? decode(path, bytes) : undefined;
    if (isMain) named = [...named, ...dependenciesNamedIn(text ?? "")];
    const entry = text === undefined ? undefined : { path, text };
    const size = entry ? Buffer.byteLength(JSON.stringify(entry)) : Infinity;
    if (entry && size <= room) {
      files.push(entry);
      room -= size;
      if (isUtf8(bytes)) continue;
    }
    rest.push([path, sha256(bytes)]);
  }
  return { files, ...(rest.length > 0 && { rest: digestOf(rest) }), ...(!isWhole && { unlisted: true }) };
}
