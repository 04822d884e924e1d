// Works out what has changed since a snapshot, and which of those changes undo can reverse without losing anything.
import type { Snapshot } from "./history.ts";
import { hasSurvived, haveBranchesMoved, repositoriesIn } from "./repositories.ts";
import { type Entry, foldersAbove, isSame, type Path, type SavedEntry, type SkipReason, type Tree } from "./tree.ts";

/** A change to one path. `before` is absent if the path was added, and `now` if it was deleted. */
export interface Change<Kind extends Entry = Entry> {
  path: Path;
  before?: Kind;
  now?: Kind;
}

export type LeaveReason = SkipReason | "repository" | "holds_skipped";

export interface Comparison {
  /** The changes of which both sides are saved. A folder comes before its entries. */
  reversible: Change<SavedEntry>[];
  leftAlone: (Change & { reason: LeaveReason })[];
}

export const isUnchanged = ({ reversible, leftAlone }: Comparison) => reversible.length + leftAlone.length === 0;

export function compare({ tree: earlier, cause }: Pick<Snapshot, "tree" | "cause">, present: Tree): Comparison {
  const comparison: Comparison = { reversible: [], leftAlone: [] };
  const changed = changedPaths(earlier, present);
  if (changed.length === 0) return comparison;

  /** The paths under which undo changes nothing. */
  const closed = new Set<Path>();
  const presentRepositories = repositoriesIn(present);
  for (const [path, before] of repositoriesIn(earlier)) {
    const now = presentRepositories.get(path);
    // An undo went back in time, so what it replaced is the later of the two.
    if (!now || !(cause === "undo" ? hasSurvived(now, before) : hasSurvived(before, now))) continue;
    closed.add(path);
    if (haveBranchesMoved(before, now))
      comparison.leftAlone.push({ path, before: earlier.get(path), now: present.get(path), reason: "repository" });
  }

  const holdersOfSkipped = new Set(skippedIn(present).flatMap(([path]) => foldersAbove(path)));
  for (const path of changed) {
    if ([path, ...foldersAbove(path)].some((folder) => closed.has(folder))) continue;
    const [before, now] = [earlier.get(path), present.get(path)];
    const leave = (reason: LeaveReason) => {
      comparison.leftAlone.push({ path, before, now, reason });
      closed.add(path);
    };
    if (before?.kind === "skipped") leave(before.reason);
    else if (now?.kind === "skipped") leave(now.reason);
    else if (before?.kind === "folder" || !holdersOfSkipped.has(path))
      comparison.reversible.push({ path, before, now });
    // The folder has to stay. If it is merely new, the skipped entry in it is named, and its other entries are removed.
    else if (before) leave("holds_skipped");
  }
  return comparison;
}

export function skippedIn(tree: Tree): [Path, SkipReason][] {
  return [...tree].flatMap(([path, entry]) => (entry.kind === "skipped" ? [[path, entry.reason]] : []));
}

function changedPaths(earlier: Tree, present: Tree): Path[] {
  const paths: Path[] = [];
  for (const [path, entry] of earlier) if (!isSame(entry, present.get(path))) paths.push(path);
  for (const path of present.keys()) if (!earlier.has(path)) paths.push(path);
  return paths.sort();
}
