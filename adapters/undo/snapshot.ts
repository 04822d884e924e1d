// Takes a snapshot. It appears whole, by one rename, or not at all.
import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { codeOf, messageOf } from "../../core/base/errors.ts";
import { attempt } from "../hosts/shared/files.ts";
import { stateFolder } from "../hosts/shared/state-folder.ts";
import { compare, isUnchanged } from "./compare.ts";
import {
  type Attempt,
  attemptsIn,
  begin,
  type Cause,
  describe,
  type History,
  markerOf,
  newestSnapshot,
  partialOf,
  remove,
  type Snapshot,
  treeFileIn,
} from "./history.ts";
import { MAX_TURN_SNAPSHOT_SEC } from "./limits.ts";
import { createPackWriter } from "./packs.ts";
import { type ScanOptions, scan } from "./scan.ts";
import type { Tree } from "./tree.ts";

const SCAN_OPTIONS: Record<Cause, Pick<ScanOptions, "overLimit" | "maxSeconds">> = {
  turn: { overLimit: "refuse", maxSeconds: MAX_TURN_SNAPSHOT_SEC },
  undo: { overLimit: "skip" },
};

/** Words the reason why a snapshot failed, with no full stop. */
export function reasonFor(error: unknown): string {
  const isFull = codeOf(error) === "ENOSPC" || codeOf(error) === "EDQUOT";
  return isFull ? `the disk that holds ${stateFolder()} is full. Free some space there` : messageOf(error);
}

/** Saves the workspace as it is now. If that fails, the history records the failure, and this throws. */
export function takeSnapshot(history: History, cause: Cause): Snapshot {
  const begun = begin(history, cause);
  const earlier = newestSnapshot(history);
  let tree: Tree;
  try {
    describe(history);
    tree = write(history, begun, earlier);
  } catch (error) {
    rmSync(partialOf(begun), { recursive: true, force: true });
    // On a full disk the reason may be lost, but the marker still shows the failure.
    attempt(() => writeFileSync(markerOf(begun), reasonFor(error)));
    throw error;
  }
  if (earlier && isSuperseded(history, earlier, begun) && isUnchanged(compare(earlier, tree))) remove(earlier);
  return { ...begun, isFinished: true, tree };
}

function write(history: History, begun: Attempt, earlier: Snapshot | undefined): Tree {
  const partial = partialOf(begun);
  mkdirSync(partial, { mode: 0o700 });
  const store = createPackWriter(partial, earlier);
  try {
    const tree = scan(history, { earlier: earlier?.tree ?? new Map(), store, ...SCAN_OPTIONS[begun.cause] });
    store.finish(tree);
    writeFileSync(treeFileIn(partial), JSON.stringify([...tree]), { mode: 0o600, flush: true });
    flushFolder(partial);
    renameSync(partial, begun.folder);
    flushFolder(history.folder);
    return tree;
  } finally {
    store.close();
  }
}

/**
 * Whether a new snapshot directly follows an earlier one. If the two are alike, only the new one is then kept, so that
 * turns which change nothing do not push out the turn that did.
 */
function isSuperseded(history: History, earlier: Attempt, begun: Attempt): boolean {
  return attemptsIn(history.folder).find(({ number }) => number < begun.number)?.folder === earlier.folder;
}

function flushFolder(folder: string): void {
  const fd = openSync(folder, "r");
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}
