import { useEffect, useMemo, useState } from "preact/hooks";
import { call } from "../api.ts";
import type { ViewProps } from "../live.ts";
import { createSearch, type Filter, type Results } from "./search.ts";

/** Searches the audit trail and keeps the results live. A new filter starts with no results, and ends the search before. */
export function useSearch(filter: Filter, { home, feed }: ViewProps): Results & { loadOlder(): void; keepUp(): void } {
  const [, setChanges] = useState(0);
  const { search, ending } = useMemo(() => {
    const ending = new AbortController();
    const ask = (input: Filter) => call("audit.search", input, ending.signal);
    return { ending, search: createSearch(filter, ask, () => setChanges((count) => count + 1)) };
  }, [JSON.stringify(filter)]);

  useEffect(() => {
    void search.loadOlder();
    return () => ending.abort();
  }, [search]);

  const latest = feed.at(-1)?.row.seq ?? 0;
  const keepUp = () => void search.keepUp(latest);
  // `home` is read every few seconds, which is when a read that got no answer is repeated.
  useEffect(keepUp, [latest, home]);

  return { ...search.results(), loadOlder: () => void search.loadOlder(), keepUp };
}
