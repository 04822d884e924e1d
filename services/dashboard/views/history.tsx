import { useAttempt } from "../attempt.tsx";
import { Panel, ReadError } from "../components.tsx";
import { escapeText } from "../format.ts";
import { exportHistory } from "../history/export.ts";
import { Filters, filterIn, SearchField } from "../history/filters.tsx";
import type { Results } from "../history/search.ts";
import { useSearch } from "../history/use-search.ts";
import type { ViewProps } from "../live.ts";
import { Blocks, ToolCalls } from "../panels/charts.tsx";
import { Timelines } from "../panels/timeline.tsx";
import { useRoute } from "../route.ts";

/** Says how far the search has got. It says that nothing matches only after every row has been searched. */
function progressInWords({ progress, timelines, hint, error }: Results): string {
  if (error) return "";
  if (progress === "loading") return "Searching…";
  if (progress === "searching") return "Still searching through older rows…";
  if (progress === "more") return "";
  return timelines.length > 0 ? "Nothing older matches." : `Nothing on record matches.${hint ? ` (${hint})` : ""}`;
}

export function HistoryView(props: ViewProps) {
  const { home, refresh } = props;
  const { query } = useRoute();
  const filter = filterIn(query);
  const results = useSearch(filter, props);
  const { timelines, progress, error, newsError, loadOlder, keepUp } = results;
  const { attempt, isUnderWay, failureList } = useAttempt(() => {});

  const exporter = (
    <button
      type="button"
      aria-busy={isUnderWay("Export")}
      onClick={() => attempt("Export", () => exportHistory(filter))}
    >
      Export CSV
    </button>
  );
  return (
    <div class="columns history">
      <Panel name="History" aside={exporter}>
        {failureList}
        <SearchField query={query} />
        <Filters query={query} home={home} timelines={timelines} />
        <ReadError what="the newest rows" reading={{ error: newsError, again: keepUp }} />
        <Timelines key={JSON.stringify(filter)} timelines={timelines} home={home} refresh={refresh} />
        <p class={timelines.length > 0 ? "history-progress" : "history-progress empty"} aria-live="polite">
          {escapeText(progressInWords(results))}
        </p>
        <ReadError what="the history" reading={{ error, again: loadOlder }} />
        {progress !== "complete" && !error && timelines.length > 0 && (
          <button type="button" class="more" aria-busy={progress !== "more"} onClick={loadOlder}>
            Show older
          </button>
        )}
      </Panel>
      <div class="sections">
        <Blocks timelines={timelines} />
        <ToolCalls timelines={timelines} />
      </div>
    </div>
  );
}
