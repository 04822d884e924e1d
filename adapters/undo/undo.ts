// Chooses the snapshot to go back to, and goes back to it.
import { existsSync, readFileSync } from "node:fs";
import { SkillguardError } from "../../core/base/errors.ts";
import { formatCount } from "../../core/base/text.ts";
import { formatInstant } from "../../core/base/time.ts";
import { attempt } from "../hosts/shared/files.ts";
import { type Comparison, compare, isUnchanged } from "./compare.ts";
import { protectedPathsIn } from "./exclusions.ts";
import { type Attempt, attemptsIn, type History, load, markerOf, type Snapshot } from "./history.ts";
import { withOpenFolders } from "./open-folders.ts";
import { NO_STORE, withPacks } from "./packs.ts";
import { prune } from "./prune.ts";
import { type Report, reportOn } from "./report.ts";
import { restore } from "./restore.ts";
import { scan } from "./scan.ts";
import { reasonFor, takeSnapshot } from "./snapshot.ts";
import { survey } from "./survey.ts";
import type { Tree } from "./tree.ts";

interface Target {
  snapshot: Snapshot;
  comparison: Comparison;
}

/** Reports what `undo` would reverse, and writes nothing. */
export function changesIn(history: History, back = 1): Report {
  const { snapshot, comparison } = targetIn(history, back);
  return reportOn(history, snapshot, comparison);
}

/** Saves the workspace as it is, and then puts it back as it was. A second call reverses the first. */
export function undo(history: History, back = 1): Report {
  const { snapshot, comparison: foreseen } = targetIn(history, back);
  if (foreseen.reversible.length === 0) return reportOn(history, snapshot, foreseen);

  const report = withPacks(snapshot, (before) => {
    const saved = savePresent(history);
    // A turn that is still open may have changed more since the first look.
    const comparison = compare(snapshot, saved.tree);
    const failures = withPacks(saved, (now) =>
      withOpenFolders(history.workspace, (folders) => restore(folders, comparison.reversible, { before, now })),
    );
    return reportOn(history, snapshot, comparison, failures);
  });
  attempt(() => prune(history, Date.now() / 1000));
  return report;
}

/** Scans the workspace as `undo` would save it, but keeps no copies. */
function lookAtPresent({ workspace, credential }: History, newest: Tree): Tree {
  const protectedPaths = protectedPathsIn(workspace, credential);
  return withOpenFolders(workspace, (folders) =>
    scan(folders, survey(folders, { protectedPaths, familiar: newest }), { earlier: newest, store: NO_STORE }),
  );
}

function savePresent(history: History): Snapshot {
  try {
    const saved = load(takeSnapshot(history, "undo"));
    if (!saved) throw new Error("the new snapshot could not be read back. Try again");
    return saved;
  } catch (cause) {
    const message = `nothing was undone, because the workspace could not be saved first: ${reasonFor(cause)}.`;
    throw new SkillguardError("unavailable", message, { cause });
  }
}

/**
 * Counts `back` steps through the history. A snapshot that is just like the present is no step, so a turn that changed
 * nothing does not hide the turn before it. A turn with no snapshot is a step, so that it is never passed in silence.
 */
function targetIn(history: History, back: number): Target {
  let present: Tree | undefined;
  let unchanged: Target | undefined;
  let steps = 0;
  /** The attempt after this one in time. A run of like snapshots is one step, and so is a run of failures. */
  let later: Snapshot | "failed" | undefined;
  // An undo that could not save went on to change nothing.
  for (const begun of attemptsIn(history.folder).filter(({ cause, isFinished }) => cause === "turn" || isFinished)) {
    const snapshot = load(begun);
    // A turn that has just begun has replaced this snapshot with its own.
    if (!snapshot && !existsSync(markerOf(begun))) return targetIn(history, back);
    if (snapshot) {
      present ??= lookAtPresent(history, snapshot.tree);
      const target = { snapshot, comparison: compare(snapshot, present) };
      const isRepeat = typeof later === "object" && isUnchanged(compare(snapshot, later.tree));
      if (isUnchanged(target.comparison)) unchanged ??= target;
      else if (!isRepeat && ++steps === back) return target;
    } else if (later !== "failed" && ++steps === back) {
      throw noSnapshot(history, begun, back);
    }
    later = snapshot ?? "failed";
  }
  if (unchanged && back === 1) return unchanged;
  const reach = `go back only ${formatCount(steps, "step")}`;
  throw new SkillguardError("not_found", `the snapshots of ${history.workspace} ${reach}. Give a smaller --back.`);
}

function noSnapshot(history: History, begun: Attempt, back: number): SkillguardError {
  const recorded = attempt(() => readFileSync(markerOf(begun), "utf8"));
  const unrecorded = "it is still being taken, or it was interrupted, or the disk was full";
  const reason = begun.isFinished ? "its files are damaged" : recorded || unrecorded;
  const hasEarlier = attemptsIn(history.folder).some(({ number, isFinished }) => isFinished && number < begun.number);
  const lines = [
    `the snapshot of ${history.workspace} at ${formatInstant(begun.at)} failed, so that ${begun.cause} cannot be shown or undone: ${reason}.`,
    ...(hasEarlier ? [`To go back to the snapshot before it, use --back ${back + 1}.`] : []),
  ];
  return new SkillguardError("unavailable", lines.join("\n"));
}
