// Answers the gateway's questions about this machine's files.
import { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { FileInfo } from "../../../core/effects/engine/virtual-fs.ts";
import { MAX_SCRIPT_BYTES } from "../../../core/review/limits.ts";
import { type SkillSnapshot, takeSnapshot } from "../../../core/review/snapshot.ts";

const MAX_LINKS = 40;
const MAX_SKILL_FILES = 2000;

/** Returns nothing if the work throws. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Where a path leads, also if it or the end of a link does not exist yet, since a write would create that. */
export function realPath(path: string, linksLeft = MAX_LINKS): string {
  const real = attempt(() => realpathSync.native(path));
  if (real !== undefined || path === dirname(path)) return real ?? path;
  const folder = realPath(dirname(path), linksLeft);
  const target = linksLeft > 0 ? attempt(() => readlinkSync(path)) : undefined;
  return target === undefined ? join(folder, basename(path)) : realPath(resolve(folder, target), linksLeft - 1);
}

function textOf(file: string, maxBytes: number): Pick<FileInfo, "text" | "unreadable"> {
  const stats = attempt(() => statSync(file));
  // Reading a pipe or a device might never end.
  if (!stats?.isFile()) return { unreadable: "not_text" };
  if (stats.size > maxBytes) return { unreadable: "too_large" };
  const bytes = attempt(() => readFileSync(file));
  if (!bytes) return { unreadable: "denied" };
  return bytes.includes(0) ? { unreadable: "not_text" } : { text: bytes.toString() };
}

export function lookAt(path: string, withContent: boolean): FileInfo {
  const stats = attempt(() => statSync(path));
  const resolved = realPath(path);
  const found: FileInfo = {
    kind: stats ? (stats.isDirectory() ? "folder" : "file") : "missing",
    real: resolved === path ? undefined : resolved,
  };
  if (!withContent || found.kind === "missing") return found;
  if (found.kind === "file") return { ...found, ...textOf(path, MAX_SCRIPT_BYTES) };
  const entries = attempt(() => readdirSync(path, { withFileTypes: true })) ?? [];
  return { ...found, entries: entries.map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name)) };
}

/** Links are skipped, so that a Skill cannot have a file from outside itself sent to the model. */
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
    return attempt(() => lstatSync(file))?.isFile() ? textOf(file, 16 * MAX_SCRIPT_BYTES).text : undefined;
  });
}

/** A folder, and each folder above it. */
export const ancestorsOf = (folder: string): string[] =>
  folder === dirname(folder) ? [folder] : [folder, ...ancestorsOf(dirname(folder))];
