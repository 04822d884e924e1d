// Deletes old snapshots. It goes through every history, because no turn will come for a workspace that is gone.
import { rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { HOUR, type Instant } from "../../core/base/time.ts";
import { type Attempt, attemptsIn, type History, historyFolders, markerOf, namesIn, remove } from "./history.ts";
import { KEEP_BYTES, KEEP_COUNT, KEEP_FOR } from "./limits.ts";

/** A file that belongs to no snapshot after this long was left by a crash. */
const ABANDONED_AFTER = HOUR;

/** Prunes by count, age and size. The newest snapshot of the current history is never deleted to make room. */
export function prune(current: History, now: Instant, keepBytes = KEEP_BYTES): void {
  const histories = historyFolders().map((folder) => pruneHistory(folder, now));
  const spared = attemptsIn(current.folder).find(({ isFinished }) => isFinished);

  // The snapshots go in order of age, but each history's newest comes last, so that one busy project costs no other its undo.
  const finished = histories.map((attempts) => attempts.filter(({ isFinished }) => isFinished));
  const byAge = (attempts: Attempt[]) => attempts.sort((a, b) => b.at - a.at);
  const newest = byAge(finished.flatMap((attempts) => attempts.slice(0, 1)));
  const older = byAge(finished.flatMap((attempts) => attempts.slice(1)));

  /** The size of each file, by inode, because snapshots share packs. */
  const sizes = new Map<number, number>();
  let total = 0;
  for (const snapshot of [spared ?? [], newest, older].flat()) {
    for (const name of namesIn(snapshot.folder)) {
      const stats = statSync(join(snapshot.folder, name), { throwIfNoEntry: false });
      if (!stats || sizes.has(stats.ino)) continue;
      sizes.set(stats.ino, stats.size);
      total += stats.size;
    }
    if (total > keepBytes && snapshot.folder !== spared?.folder) remove(snapshot);
  }
}

/** Prunes one history by count and age, and returns the attempts that are left. */
function pruneHistory(folder: string, now: Instant): Attempt[] {
  const isAbandoned = (path: string) =>
    now - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) / 1000 > ABANDONED_AFTER;
  const wasIdle = isAbandoned(folder);
  const kept: Attempt[] = [];
  let snapshots = 0;
  for (const begun of attemptsIn(folder)) {
    const age = now - begun.at;
    // One marker is enough for a run of failed turns. An undo that could not save went on to change nothing.
    const isNeedless = begun.cause === "undo" || (kept.at(-1)?.cause === "turn" && !kept.at(-1)?.isFinished);
    if (age > KEEP_FOR || snapshots === KEEP_COUNT || (!begun.isFinished && isNeedless && age > ABANDONED_AFTER)) {
      remove(begun);
    } else {
      kept.push(begun);
      if (begun.isFinished) snapshots++;
    }
  }

  const needed = new Set(kept.flatMap((begun) => [markerOf(begun), begun.folder].map((path) => basename(path))));
  const others = namesIn(folder).filter((name) => name !== "about.json" && !needed.has(name));
  const remains =
    kept.length === 0 && wasIdle ? [folder] : others.map((name) => join(folder, name)).filter(isAbandoned);
  for (const path of remains) rmSync(path, { recursive: true, force: true });
  return kept;
}
