// Looks up files in git's index.
import { createHash } from "node:crypto";
import { dirname, join, relative } from "node:path";
import { setBounded } from "../../../../core/base/bounded-map.ts";
import { attempt } from "../../../hosts/shared/files.ts";
import { readExact, statOf } from "../exact-paths.ts";
import { runProgram } from "../programs.ts";
import { workTreeOf } from "./repositories.ts";

export interface IndexEntry {
  mode: number;
  id: string;
  /** The file's time and size when git last looked. While they stay the same, git does not read the file. */
  mtimeSec: number;
  size: number;
}

const CACHED_INDEXES = 200;

interface Known {
  stamp: string;
  listing: string;
  isWhole: boolean;
  /** The files that have been looked up. When the index changes, only these are listed again. */
  names: Set<string>;
}

const indexes = new Map<string, Known>();

/** Returns what `git ls-files --stage` prints. Of all that a repository's config names, only fsmonitor would run. */
export function listIndex(root: string, gitFolder: string, args: string[] = []): string {
  const place = ["-C", root, "--git-dir", gitFolder, "--work-tree", root, "-c", "core.fsmonitor="];
  return runProgram("git", [...place, "ls-files", "-z", "--stage", "--sparse", ...args]);
}

/** Returns a listing of an index that covers `name`. */
function listingFor(root: string, gitFolder: string, name: string): string {
  const stats = statOf(join(gitFolder, "index"));
  if (!stats?.isFile()) return "";
  const stamp = `${stats.ino} ${stats.ctimeMs} ${stats.size}`;
  const known = indexes.get(gitFolder);
  const isWhole = !known?.names.has(name);
  const names = (known?.names ?? new Set<string>()).add(name);
  if (known?.stamp === stamp && (known.isWhole || !isWhole)) return known.listing;

  const listing = attempt(() => listIndex(root, gitFolder, ["--debug", "--", ...(isWhole ? [] : names)])) ?? "";
  setBounded(indexes, gitFolder, { stamp, listing, isWhole, names }, CACHED_INDEXES);
  return listing;
}

export function indexEntryOf(path: string): IndexEntry | undefined {
  const workTree = workTreeOf(dirname(path));
  if (!workTree) return undefined;
  const name = relative(workTree.root, path);
  const listing = listingFor(workTree.root, workTree.gitFolder, name);
  const at = listing.indexOf(` 0\t${name}\0`);
  if (at < 0) return undefined;
  const record = listing.slice(listing.lastIndexOf("\n", at) + 1);
  const [, mode, id, mtimeSec, size] = /^(\d+) (\w+) .*?\0.*?mtime: (\d+).*?size: (\d+)/s.exec(record) ?? [];
  return mode && id
    ? { mode: Number.parseInt(mode, 8), id, mtimeSec: Number(mtimeSec), size: Number(size) }
    : undefined;
}

/** Whether git holds this very content. A call can write the index, but cannot forge the hash of what it cannot read. */
export function isCommitted(path: string): boolean {
  const entry = indexEntryOf(path);
  const content = entry && readExact(path);
  if (!entry || !content) return false;
  const hash = createHash(entry.id.length === 40 ? "sha1" : "sha256");
  return hash.update(`blob ${content.length}\0`).update(content).digest("hex") === entry.id;
}
