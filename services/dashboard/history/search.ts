// One search of the audit trail: its pages, and the rows that arrive while it is shown.
// Each filter gets a search of its own, so an answer to an earlier filter has nowhere to land.
import type { AuditEntry } from "../../../core/audit/events.ts";
import { type Timeline, verdictsOf } from "../../../core/audit/timeline.ts";
import { messageOf } from "../../../core/base/errors.ts";
import type { Input, Output } from "../../../core/protocol/operations/index.ts";
import { NoAnswer } from "../api.ts";
import { idOf } from "./folding.ts";

export type Filter = Input<"audit.search">;
type Page = Output<"audit.search">;

const PAGE = 50;
/** News stops lengthening the list at this many timelines, so that a page that is left open does not grow for ever. */
const MAX_KEPT = 1000;

export interface Results {
  /** Newest first. */
  timelines: Timeline[];
  /** `searching` means that a page has come, and that the gateway is still going through older rows. */
  progress: "loading" | "searching" | "more" | "complete";
  /** Why the older rows could not be read. */
  error?: string;
  /** Why the newest rows could not be read. The list may then be out of date. */
  newsError?: string;
  /** The gateway's advice on a filter that names something unknown. */
  hint?: string;
}

export interface Search {
  results(): Results;
  /** Reads the next page of older timelines. It does nothing while one is being read. */
  loadOlder(): Promise<void>;
  /** Reads what is new if the audit trail has reached `seq`, and repeats a read that got no answer. */
  keepUp(seq: number): Promise<void>;
}

export function createSearch(filter: Filter, ask: (input: Filter) => Promise<Page>, onChange: () => void): Search {
  const found = new Map<number, Timeline>();
  let results: Results = { timelines: [], progress: "loading" };
  let older: Filter | undefined = { ...filter, limit: PAGE };
  /** The last row that has been searched, once the first page has come. */
  let searchedThrough: number | undefined;
  let keptUpWith: number | undefined;
  let [isLoading, isKeepingUp, wasUnanswered] = [false, false, false];

  function publish(changes: Partial<Results>): void {
    results = { ...results, ...changes, timelines: [...found.values()].sort((a, b) => idOf(b) - idOf(a)) };
    onChange();
  }

  function take(page: Page): void {
    for (const { rows } of page.timelines) {
      const timeline = rows.map(({ row }) => row as AuditEntry) as Timeline;
      // A page of older rows may be overtaken by news of the same timeline.
      if (timeline.length < (found.get(idOf(timeline))?.length ?? 0)) continue;
      if (!filter.decision || verdictsOf(timeline).includes(filter.decision)) found.set(idOf(timeline), timeline);
      else found.delete(idOf(timeline));
    }
  }

  async function loadOlder(): Promise<void> {
    if (isLoading) return;
    [isLoading, wasUnanswered] = [true, false];
    const wanted = found.size + PAGE / 2;
    publish({ progress: "loading" });
    try {
      while (older && found.size < wanted) {
        const page = await ask(older);
        take(page);
        older = page.next;
        searchedThrough ??= page.range.before - 1;
        publish({ progress: "searching", error: undefined, hint: page.hint });
      }
    } catch (error) {
      wasUnanswered = error instanceof NoAnswer;
      publish({ error: messageOf(error) });
    }
    isLoading = false;
    publish({ progress: older ? "more" : "complete" });
  }

  function dropOldestBeyond(count: number): void {
    const ids = [...found.keys()].sort((a, b) => b - a);
    if (ids.length <= count || isLoading) return;
    for (const id of ids.slice(count)) found.delete(id);
    older = { ...filter, limit: PAGE, before: ids[count - 1] };
    results = { ...results, progress: "more" };
  }

  async function readNews(after: number): Promise<void> {
    const room = Math.max(found.size, MAX_KEPT);
    // The verdict is left out, because a listed command can stop matching it: one that was allowed may be refused.
    let next: Filter | undefined = { ...filter, decision: undefined, after, limit: 4 * PAGE };
    while (next) {
      const page: Page = await ask(next);
      take(page);
      dropOldestBeyond(room);
      searchedThrough = Math.max(after, page.range.before - 1);
      next = page.next;
    }
  }

  async function keepUp(seq: number): Promise<void> {
    if (wasUnanswered) await loadOlder();
    if (searchedThrough === undefined || isKeepingUp || seq === keptUpWith || seq <= searchedThrough) return;
    isKeepingUp = true;
    try {
      await readNews(searchedThrough);
      keptUpWith = seq;
      publish({ newsError: undefined });
    } catch (error) {
      publish({ newsError: messageOf(error) });
    }
    isKeepingUp = false;
  }

  return { results: () => results, loadOlder, keepUp };
}
