import { useEffect, useState } from "preact/hooks";
import type { Input } from "../../../core/protocol/operations/index.ts";
import { call } from "../api.ts";
import { useAttempt } from "../attempt.tsx";
import { Panel } from "../components.tsx";
import type { Home } from "../live.ts";
import { type FeedItem, type Timeline, timelinesIn } from "../timelines.ts";
import { Timelines } from "./timeline.tsx";

const PAGE = 100;
const KINDS = {
  decision: "Commands",
  outcome: "Outcomes",
  review: "Tool calls",
  sandbox_stop: "Stopped by the sandbox",
  approval: "Approvals",
  alert: "Alerts",
  lease_granted: "Leases",
};

type Filter = Input<"audit.list">;

async function download(filter: Filter): Promise<object> {
  const { csv } = await call("audit.csv", { ...filter, limit: 1000 });
  const href = URL.createObjectURL(new Blob(["\ufeff", csv], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "skillguard-history.csv" }).click();
  return {};
}

function Choice({
  label,
  choices,
  onPick,
}: {
  label: string;
  choices: string[][];
  onPick(value: string | undefined): void;
}) {
  return (
    <label>
      {label}
      <select onChange={(event) => onPick(event.currentTarget.value || undefined)}>
        {[["", "All"], ...choices].map(([value, text = value]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

export function History({ home }: { home: Home }) {
  const [filter, setFilter] = useState<Filter>({});
  const [{ feed, hasMore }, setFound] = useState({ feed: [] as FeedItem[], hasMore: false });
  const { attempt, failureList } = useAttempt(() => {});
  const narrow = (key: keyof Filter) => (value: unknown) => setFilter({ ...filter, [key]: value });

  async function load(later: FeedItem[], signal?: AbortSignal): Promise<object> {
    const page = (await call(
      "audit.follow",
      { ...filter, before: later[0]?.row.seq, limit: PAGE },
      signal,
    )) as FeedItem[];
    setFound({ feed: [...page, ...later], hasMore: page.length === PAGE });
    return {};
  }

  useEffect(() => {
    const outdated = new AbortController();
    load([], outdated.signal).catch(() => outdated.signal.aborted || attempt("Search", () => load([])));
    return () => outdated.abort();
  }, [filter]);

  const senders = [...home.roster.map(({ id }) => [id]), ...home.skills.map(({ name }) => [`skill:${name}`])];
  const actions = home.devices.flatMap(({ id, verbs }) => verbs.map((verb) => [`${verb}(${id})`]));
  const exporter = (
    <button type="button" onClick={() => attempt("Export CSV", () => download(filter))}>
      Export CSV
    </button>
  );
  return (
    <Panel name="History" aside={exporter}>
      <div class="fields">
        <Choice label="Kind" choices={Object.entries(KINDS)} onPick={narrow("kind")} />
        <Choice label="Who" choices={senders} onPick={narrow("actor")} />
        <Choice label="Action" choices={actions} onPick={narrow("action")} />
        <Choice
          label="Verdict"
          choices={[["stopped", "Blocked or denied"]]}
          onPick={(value) => narrow("stopped")(value && true)}
        />
      </div>
      {failureList}
      <Timelines
        timelines={filter.kind ? feed.map((item): Timeline => [item]).reverse() : timelinesIn(feed)}
        empty="Nothing on record matches."
      />
      {hasMore && (
        <button type="button" class="more" onClick={() => attempt("Show older", () => load(feed))}>
          Show older
        </button>
      )}
    </Panel>
  );
}
