// Turns a survey of a workspace into a tree. It reads only the files that may have changed since an earlier tree.
import { MAX_FILE_BYTES } from "./limits.ts";
import type { Location, OpenFolders } from "./open-folders.ts";
import type { ContentStore } from "./packs.ts";
import { accessOf, isSettled, readSteadily, skipReasonFor, stampOf } from "./read-file.ts";
import type { Survey, Unread } from "./survey.ts";
import type { Entry, Path, Tree } from "./tree.ts";

const READ_ATTEMPTS = 3;

export interface ScanOptions {
  earlier: Tree | undefined;
  store: ContentStore;
  /** Throws when the time is up. */
  checkTime?(): void;
}

export function scan(folders: OpenFolders, found: Survey, { earlier, store, checkTime }: ScanOptions): Tree {
  function entryFor(path: Path, { stamp, size }: Unread): Entry {
    const known = earlier?.get(path);
    if (known?.kind === "file" && known.stamp === stamp && store.has(known.content)) return known;
    checkTime?.();
    try {
      const entry = readFile(folders.at(path), Math.max(MAX_FILE_BYTES, size), store);
      return entry ?? { kind: "skipped", reason: "changing", stamp };
    } catch (error) {
      return { kind: "skipped", reason: skipReasonFor(error), stamp };
    }
  }

  const tree: Tree = new Map();
  for (const [path, seen] of found) tree.set(path, seen.kind === "unread" ? entryFor(path, seen) : seen);
  return tree;
}

/** Returns undefined if the file would not keep still. */
function readFile(location: Location, maxBytes: number, store: ContentStore): Entry | undefined {
  for (let attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
    const beganMs = Date.now();
    const reading = readSteadily(location, maxBytes, store.write);
    if (!reading) continue;
    const { hash, stats } = reading;
    const stamp = isSettled(stats, beganMs) ? stampOf(stats) : undefined;
    return { kind: "file", ...accessOf(stats), content: store.keep(hash, stats.size), stamp };
  }
  return undefined;
}
