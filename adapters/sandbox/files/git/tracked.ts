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
const indexes = new Map<string, { stamp: string; listing: string }>();

/** Returns git's listing of an index. Of all that a repository's config can run, only fsmonitor runs for this. */
function listingOf(root: string, gitFolder: string): string {
  const stats = statOf(join(gitFolder, "index"));
  if (!stats?.isFile()) return "";
  const stamp = `${stats.ino} ${stats.ctimeMs} ${stats.size}`;
  const known = indexes.get(gitFolder);
  if (known?.stamp === stamp) return known.listing;

  const place = ["-C", root, "--git-dir", gitFolder, "--work-tree", root, "-c", "core.fsmonitor="];
  const listing =
    attempt(() => runProgram("git", [...place, "ls-files", "-z", "--stage", "--sparse", "--debug"])) ?? "";
  setBounded(indexes, gitFolder, { stamp, listing }, CACHED_INDEXES);
  return listing;
}

export function indexEntryOf(path: string): IndexEntry | undefined {
  const workTree = workTreeOf(dirname(path));
  if (!workTree) return undefined;
  const listing = listingOf(workTree.root, workTree.gitFolder);
  const at = listing.indexOf(` 0\t${relative(workTree.root, path)}\0`);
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
