// Turns the pages of a search back into rows, in the order of the audit trail. Lists and exports are made from these.
import { codeOf, SkillguardError } from "../base/errors.ts";
import type { Input, Output } from "../protocol/operations/index.ts";
import type { AuditEntry } from "./events.ts";
import type { Grounds } from "./timeline.ts";

export type SearchQuery = Input<"audit.search">;
export type SearchPage = Output<"audit.search">;
export type Search = (query: SearchQuery) => Promise<SearchPage>;

/** A row, with what is known of its whole timeline. */
export interface FoundRow extends Grounds {
  row: AuditEntry;
  summary: string;
  /** How the row's timeline ended, or how far it has come. */
  status: string;
  /** Whether later rows belong to the same timeline. */
  isFollowed?: boolean;
  timezone: string;
}

/** The rows that a page covers, oldest first. With `kind`, they are only the rows of that kind. */
function rowsOfPage({ timelines, range, timezone }: SearchPage, { kind }: SearchQuery): FoundRow[] {
  const isWanted = (row: AuditEntry) =>
    row.seq > range.after && row.seq < range.before && (!kind || [kind].flat().includes(row.kind));
  // A timeline of hundreds of rows is read in parts, which can overlap.
  const bySeq = new Map<number, FoundRow>();
  for (const { rows, status, lease, issuer, origin } of timelines) {
    for (const [index, { row: plain, summary }] of rows.entries()) {
      const [row, isFollowed] = [plain as AuditEntry, index < rows.length - 1];
      if (isWanted(row)) bySeq.set(row.seq, { row, summary, status, isFollowed, lease, issuer, origin, timezone });
    }
  }
  return [...bySeq.values()].sort((a, b) => a.row.seq - b.row.seq);
}

/** Yields the pages of a search. A page is fetched only when the one before it has been used. */
async function* pagesOf(search: Search, first: SearchQuery): AsyncIterable<SearchPage> {
  for (let query: SearchQuery | undefined = first; query; ) {
    const page: SearchPage = await search(query);
    yield page;
    query = page.next;
  }
}

/** Finds up to `limit` rows, oldest first: the first matches above `after` if it is given, and otherwise the last. */
export async function someRows(
  search: Search,
  query: SearchQuery,
  limit: number,
): Promise<{ rows: FoundRow[]; hint?: string }> {
  const rows: FoundRow[] = [];
  let hint: string | undefined;
  for await (const page of pagesOf(search, { ...query, limit })) {
    hint = page.hint;
    if (rows.push(...rowsOfPage(page, query)) >= limit) break;
  }
  rows.sort((a, b) => a.row.seq - b.row.seq);
  return { rows: query.after === undefined ? rows.slice(-limit) : rows.slice(0, limit), hint };
}

/**
 * Yields every row that matched when the first page was read, oldest first. Throws if rows that it has not reached are
 * pruned meanwhile, because the result would have a gap.
 */
export async function* everyRow(search: Search, query: SearchQuery): AsyncIterable<FoundRow> {
  let reached: number | undefined;
  for await (const page of pagesOf(search, { ...query, after: query.after ?? 0, limit: 1000 })) {
    if (reached !== undefined && page.range.after > reached)
      throw new SkillguardError(
        "unavailable",
        `rows ${reached + 1} to ${page.range.after} were pruned before they could be exported. Export again`,
      );
    yield* rowsOfPage(page, query);
    reached = Math.max(page.range.after, page.range.before - 1);
  }
}

const RETRY_AFTER_MS = 2000;
const MAX_RETRIES = 15;

/** Wraps a search so that it waits out the rate limit. A long export can reach that limit without being a flood. */
export function patiently(search: Search, sleep: (ms: number) => Promise<unknown>): Search {
  return async (query) => {
    for (let retries = 0; ; retries++) {
      try {
        return await search(query);
      } catch (error) {
        if (codeOf(error) !== "rate_limited" || retries === MAX_RETRIES) throw error;
        await sleep(RETRY_AFTER_MS);
      }
    }
  };
}
