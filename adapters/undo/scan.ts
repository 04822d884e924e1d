// Turns a workspace into a tree. It reads only the files that may have changed since an earlier tree.
import { protectedPathsIn } from "./exclusions.ts";
import type { History } from "./history.ts";
import { MAX_FILE_BYTES } from "./limits.ts";
import { type OpenFolders, withOpenFolders } from "./open-folders.ts";
import type { ContentStore } from "./packs.ts";
import { accessOf, isSettled, readSteadily, skipReasonFor, stampOf } from "./read-file.ts";
import { type Sighting, survey } from "./survey.ts";
import type { Entry, Path, Tree } from "./tree.ts";

const READ_ATTEMPTS = 3;

export interface ScanOptions {
  earlier: Tree;
  store: ContentStore;
  /** What to do with a workspace that is over the limits: throw, or skip the new entries that do not fit. */
  overLimit: "refuse" | "skip";
  maxSeconds?: number;
}

export function scan({ workspace, credential }: History, options: ScanOptions): Tree {
  const { earlier, store, overLimit, maxSeconds = Number.POSITIVE_INFINITY } = options;
  const deadline = performance.now() + maxSeconds * 1000;
  function checkTime(): void {
    if (performance.now() > deadline)
      throw new Error(`it took more than ${maxSeconds} s. Start the agent in a smaller folder, or on a faster disk`);
  }

  function entryFor(folders: OpenFolders, path: Path, sighting: Sighting): Entry {
    if (sighting.kind !== "unread") return sighting;
    const known = earlier.get(path);
    if (known?.kind === "file" && known.stamp === sighting.stamp && store.has(known.content)) return known;
    checkTime();
    try {
      const entry = readFile(folders.at(path), Math.max(MAX_FILE_BYTES, sighting.size), store);
      return entry ?? { kind: "skipped", reason: "changing", stamp: sighting.stamp };
    } catch (error) {
      return { kind: "skipped", reason: skipReasonFor(error), stamp: sighting.stamp };
    }
  }

  const protectedPaths = protectedPathsIn(workspace, credential);
  const familiar = overLimit === "skip" ? savedPathsOf(earlier) : undefined;
  return withOpenFolders(workspace, (folders) => {
    const sightings = survey(folders, { protectedPaths, familiar, checkTime });
    return new Map(sightings.map(([path, sighting]) => [path, entryFor(folders, path, sighting)]));
  });
}

const savedPathsOf = (tree: Tree) => ({ has: (path: Path) => (tree.get(path)?.kind ?? "skipped") !== "skipped" });

/** Returns undefined if the file would not keep still. */
function readFile(location: Buffer, maxBytes: number, store: ContentStore): Entry | undefined {
  for (let attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
    const beganMs = Date.now();
    const read = readSteadily(location, maxBytes, store.write);
    if (!read) continue;
    const { hash, stats } = read;
    const stamp = isSettled(stats, beganMs) ? stampOf(stats) : undefined;
    return { kind: "file", ...accessOf(stats), content: store.keep(hash, stats.size), stamp };
  }
  return undefined;
}
