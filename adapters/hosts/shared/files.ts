// Answers the gateway's questions about this machine's files.
import { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Json } from "../../../core/base/json.ts";
import type { FileInfo } from "../../../core/effects/engine/virtual-fs.ts";
import { isBinary, isInstructions } from "../../../core/review/instructions.ts";
import { MAX_SCRIPT_BYTES } from "../../../core/review/limits.ts";
import { abridgeListing } from "../../../core/review/listing.ts";

export const MAX_LINKS = 40;

/** Runs `work`, and returns undefined if it throws. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Resolves the links in a path. The path, or the target of a link, need not exist: a write would create it there. */
export function realPath(path: string, linksLeft = MAX_LINKS): string {
  const real = attempt(() => realpathSync.native(path));
  if (real !== undefined || path === dirname(path)) return real ?? path;
  const folder = realPath(dirname(path), linksLeft);
  const target = linksLeft > 0 ? attempt(() => readlinkSync(path)) : undefined;
  return target === undefined ? join(folder, basename(path)) : realPath(resolve(folder, target), linksLeft - 1);
}

const unlessZeros = (bytes: Buffer) => (bytes.includes(0) ? undefined : bytes.toString());

/** Reads a text file, or says why it cannot be read. */
export function readTextFile(
  file: string,
  maxBytes: number,
  decode = unlessZeros,
): Pick<FileInfo, "text" | "unreadable"> {
  const stats = attempt(() => statSync(file));
  // Reading a pipe or a device might never end.
  if (!stats?.isFile()) return { unreadable: "not_text" };
  if (stats.size > maxBytes) return { unreadable: "too_large" };
  const bytes = attempt(() => readFileSync(file));
  if (!bytes) return { unreadable: "denied" };
  const text = decode(bytes);
  return text === undefined ? { unreadable: "not_text" } : { text };
}

/** Decodes a Skill's file, unless it is binary. */
export function textOf(bytes: Buffer): string | undefined {
  const text = bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf16le" : "utf8");
  return isBinary(text) ? undefined : text;
}

/** Returns the name of a folder's SKILL.md as it is spelled there, whatever kind of file it is. */
export const instructionsNameIn = (folder: string) =>
  attempt(() => readdirSync(folder).filter(isInstructions).sort()[0]) ??
  // A folder that cannot be listed may still let its files be read.
  attempt(() => lstatSync(join(folder, "SKILL.md")) && "SKILL.md");

export const isSkill = (folder: string) => instructionsNameIn(folder) !== undefined;

/** Reads a JSON file. It returns undefined if the file is missing, or is not JSON. */
export const readJson = (file: string) => attempt((): Json => JSON.parse(readFileSync(file, "utf8")));

/** Describes what is at a path. `withContent` adds a file's text or a folder's entries. */
export function lookAt(path: string, withContent: boolean): FileInfo {
  const stats = attempt(() => statSync(path));
  const resolved = realPath(path);
  const found: FileInfo = {
    kind: stats ? (stats.isDirectory() ? "folder" : "file") : "missing",
    real: resolved === path ? undefined : resolved,
  };
  if (!withContent || found.kind === "missing") return found;
  if (found.kind === "file") return { ...found, ...readTextFile(path, MAX_SCRIPT_BYTES) };
  const entries = attempt(() => readdirSync(path, { withFileTypes: true })) ?? [];
  return {
    ...found,
    entries: abridgeListing(entries.map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name))),
  };
}

/** Whether `path` is the folder itself or lies inside it. */
export const isWithin = (folder: string, path: string) => `${path}/`.startsWith(join(folder, "/"));

/** Lists a folder and each folder above it, nearest first. */
export const ancestorsOf = (folder: string): string[] =>
  folder === dirname(folder) ? [folder] : [folder, ...ancestorsOf(dirname(folder))];
