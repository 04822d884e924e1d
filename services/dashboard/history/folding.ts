// Folds repeats into one row, so that fifty attempts on a door do not bury everything else.
import type { Timeline } from "../../../core/audit/timeline.ts";
import { isoDate } from "../format.ts";
import { blockIn, headlineOf } from "./headline.ts";
import type { Labels } from "./words.ts";

/** Timelines that say the same, newest first. */
export type Fold = [Timeline, ...Timeline[]];

/** A timeline is known by its first row, which never changes. */
export const idOf = ([first]: Timeline) => first.seq;

/** Returns text that is equal for repeats. The reasons of a block are compared by id, because they hold ages and waits. */
export function likenessOf(timeline: Timeline, labels: Labels): string {
  const [first] = timeline;
  const { title, by, status, why } = headlineOf(timeline, labels);
  // Two commands that are under way may yet end differently.
  const isUnderWay =
    "action" in first && first.action && ["allowed", "held", "approved", "moving"].includes(status ?? "");
  const cause = blockIn(timeline)?.failed.map(({ id }) => id) ?? why;
  return JSON.stringify([isoDate(first.at), title, by, status, cause, isUnderWay && first.seq]);
}

/** Whether a timeline changed nothing in the home, so that its order among others like it tells nothing. */
const isNoise = ([first]: Timeline) =>
  (first.kind === "decision" && first.decision === "block") || (first.kind === "alert" && first.cause === "burst");

/** Folds neighbours that are alike. Blocks also fold across other blocks, as when an agent tries two doors in turn. */
export function foldRepeats(timelines: Timeline[], likeness: (timeline: Timeline) => string): Fold[] {
  const folds: Fold[] = [];
  const open = new Map<string, Fold>();
  let wasNoise = false;
  for (const timeline of timelines) {
    const key = likeness(timeline);
    const repeated = open.get(key);
    if (repeated) {
      repeated.push(timeline);
      continue;
    }
    if (!(wasNoise && isNoise(timeline))) open.clear();
    wasNoise = isNoise(timeline);
    const fold: Fold = [timeline];
    open.set(key, fold);
    folds.push(fold);
  }
  return folds;
}
