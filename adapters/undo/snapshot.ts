// Takes a snapshot. It appears whole, by one rename, or not at all.
import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { codeOf, messageOf } from "../../core/base/errors.ts";
import { attempt } from "../hosts/shared/files.ts";
import { stateFolder } from "../hosts/shared/state-folder.ts";
import { compare, isUnchanged } from "./compare.ts";
import { protectedPathsIn } from "./exclusions.ts";
import { repeatIfUnchanged, writeFingerprint } from "./fingerprint.ts";
import {
  type Attempt,
  attemptsIn,
  begin,
  type Cause,
  describe,
  type History,
  load,
  markerOf,
  partialOf,
  remove,
  treeFileIn,
} from "./history.ts";
import { MAX_TURN_SNAPSHOT_SEC } from "./limits.ts";
import { withOpenFolders } from "./open-folders.ts";
import { createPackWriter } from "./packs.ts";
import { scan } from "./scan.ts";
import { survey } from "./survey.ts";
import type { Tree } from "./tree.ts";

/** Words the reason why a snapshot failed, with no full stop. */
export function reasonFor(error: unknown): string {
  const isFull = codeOf(error) === "ENOSPC" || codeOf(error) === "EDQUOT";
  return isFull ? `the disk that holds ${stateFolder()} is full. Free some space there` : messageOf(error);
}

/** Saves the workspace as it is now. If that fails, the history records the failure, and this throws. */
export function takeSnapshot(history: History, cause: Cause): Attempt {
  const begun = begin(history, cause);
  const earlier = attemptsIn(history.folder).filter(({ number }) => number < begun.number);
  const base = earlier.find(({ isFinished }) => isFinished);
  const partial = partialOf(begun);
  let isAlike: boolean;
  try {
    describe(history);
    mkdirSync(partial, { mode: 0o700 });
    isAlike = fill(partial, history, cause, base);
    flushFolder(partial);
    renameSync(partial, begun.folder);
    flushFolder(history.folder);
  } catch (error) {
    rmSync(partial, { recursive: true, force: true });
    // On a full disk the reason may be lost, but the marker still shows the failure.
    attempt(() => writeFileSync(markerOf(begun), reasonFor(error)));
    throw error;
  }
  // Of two like snapshots in a row only the second is kept, so that turns which change nothing push out no others.
  if (isAlike && base && base === earlier[0]) remove(base);
  return { ...begun, isFinished: true };
}

/** Writes a snapshot into a folder, sharing what it can with the base. Returns whether the two are alike. */
function fill(folder: string, { workspace, credential }: History, cause: Cause, base: Attempt | undefined): boolean {
  const protectedPaths = protectedPathsIn(workspace, credential);
  const checkTime = cause === "turn" ? timeLimit(MAX_TURN_SNAPSHOT_SEC) : undefined;
  const familiar = cause === "undo" ? ((base && load(base)?.tree) ?? new Map()) : undefined;

  return withOpenFolders(workspace, (folders) => {
    const found = survey(folders, { protectedPaths, familiar, checkTime });
    if (base && repeatIfUnchanged(base.folder, folder, found)) return true;

    const earlier = base && load(base);
    const store = createPackWriter(folder, earlier);
    try {
      const tree = scan(folders, found, { earlier: earlier?.tree, store, checkTime });
      store.finish(tree);
      writeTree(folder, tree);
      return earlier !== undefined && isUnchanged(compare(earlier, tree));
    } finally {
      store.close();
    }
  });
}

/** Returns a function that throws once the time is up. */
function timeLimit(seconds: number): () => void {
  const deadline = performance.now() + seconds * 1000;
  return () => {
    if (performance.now() > deadline)
      throw new Error(`it took more than ${seconds} s. Start the agent in a smaller folder, or on a faster disk`);
  };
}

function writeTree(folder: string, tree: Tree): void {
  writeFileSync(treeFileIn(folder), JSON.stringify([...tree]), { flag: "wx", mode: 0o600, flush: true });
  writeFingerprint(folder, tree);
}

function flushFolder(folder: string): void {
  const fd = openSync(folder, "r");
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}
