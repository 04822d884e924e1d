// Puts a comparison into the form that `changes` and `undo` print.
import { MIB } from "../../core/base/sizes.ts";
import type { Instant } from "../../core/base/time.ts";
import { type Change, type Comparison, type LeaveReason, skippedIn } from "./compare.ts";
import type { Cause, History, Snapshot } from "./history.ts";
import { MAX_DEPTH, MAX_FILE_BYTES } from "./limits.ts";
import { foldersAbove, nameOf, type Path, textOf } from "./tree.ts";

export type ChangeKind = "added" | "changed" | "deleted";

/** Paths are from the workspace down, and a folder's ends with a slash. */
export interface Report {
  workspace: string;
  /** When the snapshot was taken, and whether a turn or an undo followed it. */
  since: Instant;
  cause: Cause;
  /** The changes that undo reverses. */
  changes: { path: string; change: ChangeKind }[];
  /** The changes that undo does not reverse. */
  left_alone: { path: string; change: ChangeKind; reason: LeaveReason | "failed"; why: string }[];
  /** The other things that the snapshot skipped. No change to them was seen. */
  not_saved: { path: string; reason: LeaveReason; why: string }[];
}

const WHY: Record<LeaveReason, string> = {
  protected: "it belongs to Skillguard or to a host",
  dependencies: "it is a dependency or cache folder",
  large_file: `it is over ${MAX_FILE_BYTES / MIB} MiB`,
  large_repository: "the repository is too large to save",
  over_limit: "there were too many new files to save",
  too_deep: `it is more than ${MAX_DEPTH} folders deep, or its path is too long`,
  special: "it is a FIFO, a socket or a device",
  unreadable: "it could not be read",
  changing: "it kept changing while it was read",
  repository: "undo never rewinds a repository; see git reflog",
  holds_skipped: "the folder in its place holds something that is not saved",
};

function describe({ path, before, now }: Change): Report["changes"][number] {
  const isFolder = [before, now].every((entry) => !entry || entry.kind === "folder");
  return { path: textOf(path) + (isFolder ? "/" : ""), change: !before ? "added" : now ? "changed" : "deleted" };
}

/** Lists a `.git` folder once, in place of the many files in it. */
function describeAll(changes: Change[]): Report["changes"] {
  const listed = new Map<Path, Report["changes"][number]>();
  for (const change of changes) {
    const repository = foldersAbove(change.path).findLast((folder) => nameOf(folder) === ".git");
    if (repository === undefined) listed.set(change.path, describe(change));
    else if (!listed.has(repository)) listed.set(repository, { path: `${textOf(repository)}/`, change: "changed" });
  }
  return [...listed.values()];
}

/** `failures` says why, for each change that undo tried to reverse and could not. */
export function reportOn(
  { workspace }: History,
  snapshot: Snapshot,
  { reversible, leftAlone }: Comparison,
  failures = new Map<Path, string>(),
): Report {
  const failed = reversible.flatMap((change) => {
    const why = failures.get(change.path);
    return why === undefined ? [] : { ...describe(change), reason: "failed" as const, why };
  });
  const named = new Set(leftAlone.map(({ path }) => path));
  const skipped = skippedIn(snapshot.tree).filter(([path]) => !named.has(path));
  return {
    workspace,
    since: snapshot.at,
    cause: snapshot.cause,
    changes: describeAll(reversible.filter(({ path }) => !failures.has(path))),
    left_alone: [
      ...leftAlone.map((one) => ({ ...describe(one), reason: one.reason, why: WHY[one.reason] })),
      ...failed,
    ],
    not_saved: skipped.map(([path, reason]) => ({ path: textOf(path), reason, why: WHY[reason] })),
  };
}
