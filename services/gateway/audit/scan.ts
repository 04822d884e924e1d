// Walks the audit trail for whole timelines, in slices so short that no decision waits for it.
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { AuditEntry } from "../../../core/audit/events.ts";
import { cluesFor, matchesFilter, type TimelineFilter, type Wording } from "../../../core/audit/filter.ts";
import { type Timeline, timelineAround } from "../../../core/audit/timeline.ts";
import type { AuditLog } from "../../../core/ports/store.ts";
import type { AuditFilter } from "../../../core/protocol/operations/audit.ts";

const SLICE_MS = 1;
const BATCH_ROWS = 128;
/** `audit.list` reads only an index, so it gets through many more rows in a slice. */
const LIST_STEP_ROWS = 10_000;

/** The rows between two `seq`s, without either. */
export interface Range {
  after: number;
  before: number;
}

/** How far a walk has come, and the matching timeline that it has just met, if it has met one. */
interface Step {
  seq: number;
  timeline?: Timeline;
}

/** The rows that the audit trail holds now. */
export function storedRange(audit: AuditLog): Range {
  const [oldest] = audit.list({ after: 0, limit: 1 });
  return { after: (oldest?.seq ?? 1) - 1, before: audit.head().seq + 1 };
}

/**
 * Walks a range, and yields each matching timeline that has a row in it, once. A timeline is whole even if its other
 * rows are outside the range. Steps without a timeline come in between, so that the caller can stop at any time.
 * The caller's own work on a step counts towards the slice.
 */
export async function* walk(
  audit: AuditLog,
  filter: TimelineFilter,
  { newestFirst = false, wording, ...range }: Range & { newestFirst?: boolean; wording?: Wording },
): AsyncIterable<Step> {
  const { since, until, kinds, action, task_id, call_id } = filter;
  const kind = kinds?.length === 1 ? kinds[0] : undefined;
  const scan = { since, until, kind, action, task_id, call_id, clues: cluesFor(filter), newestFirst };
  /** The rows ahead whose timelines have been met already. */
  const met = new Set<number>();
  const isAhead = (seq: number, of: number) => (newestFirst ? seq < of : seq > of);
  let sliceEnd = performance.now() + SLICE_MS;

  function matchAt(seq: number): Timeline | undefined {
    const row = audit.get(seq);
    if (!row) return undefined;
    const timeline = timelineAround(row, (side) => audit.neighbours(row, side));
    for (const other of timeline) met.add(other.seq);
    return matchesFilter(timeline, filter, wording) ? timeline : undefined;
  }

  for (;;) {
    const batch = audit.scan({ ...scan, ...range, limit: BATCH_ROWS });
    const last = batch.at(-1)?.seq;
    if (last === undefined) return;
    for (const { seq, isCandidate } of batch) {
      const isNew = isCandidate && !met.has(seq);
      if (!isNew && seq !== last) continue;
      const timeline = isNew ? matchAt(seq) : undefined;
      if (timeline || seq === last) yield { seq, timeline };
      if (performance.now() < sliceEnd) continue;
      await yieldToEventLoop();
      sliceEnd = performance.now() + SLICE_MS;
    }
    range[newestFirst ? "before" : "after"] = last;
    for (const seq of met) if (!isAhead(seq, last)) met.delete(seq);
  }
}

/** Gives what `audit.list` gives, a stretch of the trail at a time. Two filters together can pass over most of an index. */
export async function listInSteps(audit: AuditLog, filter: AuditFilter): Promise<AuditEntry[]> {
  const stored = storedRange(audit);
  const isForward = filter.after !== undefined;
  let after = Math.max(filter.after ?? 0, stored.after);
  let before = Math.min(filter.before ?? Infinity, stored.before);
  let rows: AuditEntry[] = [];
  for (;;) {
    const limit = filter.limit - rows.length;
    if (isForward) {
      const end = Math.min(after + LIST_STEP_ROWS + 1, before);
      rows = [...rows, ...audit.list({ ...filter, after, before: end, limit })];
      after = end - 1;
    } else {
      const start = Math.max(before - LIST_STEP_ROWS - 1, after);
      rows = [...audit.list({ ...filter, before, limit }, start), ...rows];
      before = start + 1;
    }
    if (rows.length === filter.limit || before - after <= 1) return rows;
    await yieldToEventLoop();
  }
}
