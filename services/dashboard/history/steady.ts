// Keeps a live list still while someone is using it. New rows wait, and the rows that are listed keep their places.
import type { RefObject } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Timeline } from "../../../core/audit/timeline.ts";
import { type Fold, foldRepeats, idOf, likenessOf } from "./folding.ts";
import type { Labels } from "./words.ts";

/** How long after a finger or the mouse was last on the list it counts as being used. */
const IN_USE_MS = 3000;

interface SteadyList {
  /** The `ref` of the list's element. */
  element: RefObject<HTMLDivElement | null>;
  folds: Fold[];
  hasNews: boolean;
  showNews(): void;
  unfold(fold: Fold): void;
}

/** Whether a row is open, a row has the keyboard's focus, or the top of the list has been scrolled away. */
const isBeingRead = (list: Element) =>
  list.querySelector("details[open], :focus-visible") !== null || list.getBoundingClientRect().top < 0;

/** `timelines` are newest first. */
export function useSteadyList(timelines: Timeline[], labels: Labels): SteadyList {
  const element = useRef<HTMLDivElement>(null);
  const [, setRenders] = useState(0);
  const render = () => setRenders((count) => count + 1);
  const list = useRef({
    touchedAt: -Infinity,
    /** The id of the newest timeline that is listed. Without it, all are listed. */
    newest: undefined as number | undefined,
    /** By id. While the list is still, a timeline stays in the fold that it was first listed in. */
    likenesses: new Map<number, string>(),
    unfolded: new Set<number>(),
  }).current;

  useEffect(() => {
    const touch = () => {
      list.touchedAt = performance.now();
    };
    for (const type of ["pointerdown", "pointermove", "pointerup"]) element.current?.addEventListener(type, touch);
  }, []);

  const isInUse = performance.now() - list.touchedAt < IN_USE_MS || (element.current && isBeingRead(element.current));
  if (!isInUse || list.newest === undefined) {
    list.newest = timelines[0] && idOf(timelines[0]);
    list.likenesses.clear();
  }

  function likeness(timeline: Timeline): string {
    const id = idOf(timeline);
    if (list.unfolded.has(id)) return String(id);
    const known = list.likenesses.get(id) ?? likenessOf(timeline, labels);
    list.likenesses.set(id, known);
    return known;
  }

  const listed = timelines.filter((timeline) => idOf(timeline) <= (list.newest ?? Infinity));
  return {
    element,
    folds: foldRepeats(listed, likeness),
    hasNews: listed.length < timelines.length,

    showNews() {
      list.newest = undefined;
      render();
    },

    unfold(fold) {
      for (const timeline of fold) list.unfolded.add(idOf(timeline));
      render();
    },
  };
}
