import { useEffect, useState } from "preact/hooks";
import type { AuditEntry } from "../../../core/audit/events.ts";
import { call } from "../api.ts";
import { Badge, Failures, Pairs, Rows } from "../components.tsx";
import { escapeText, formatLatency, formatTime, formatValue, formatWholeSeconds } from "../format.ts";
import { type FeedItem, lastRowOf, statusOf, type Timeline, timelineKey, timelinesIn } from "../timelines.ts";

/** What a row rested on, as pairs of a term and its text. */
function evidenceIn(row: AuditEntry): [string, string][] {
  if (row.kind === "request") return [["request", row.text]];
  if (row.kind === "review")
    return [
      ["call", row.params],
      ["verdict", row.reason],
      ...row.effects.map(({ kind, target }): [string, string] => [kind, target]),
    ];
  const { reads = {}, missing = [], now = row.at } = ("evidence" in row && row.evidence) || {};
  const fromSender = Object.entries({ args: "args" in row && row.args, "it says": "note" in row && row.note });
  const named = (path: string) => path.replace(/^state\./, "");
  return [
    ...fromSender.flatMap(([term, value]): [string, string][] =>
      value && formatValue(value) !== "{}" ? [[term, formatValue(value)]] : [],
    ),
    ...Object.entries(reads).map(([path, value]): [string, string] => [
      named(path),
      path.endsWith("_observed_at")
        ? `${formatWholeSeconds(now - Number(value))} before`
        : formatValue(value).slice(0, path.endsWith("_commit") ? 8 : undefined),
    ]),
    ...missing
      .filter((path) => !path.startsWith("state.lease."))
      .map((path): [string, string] => [named(path), "not known"]),
  ];
}

/** Fetches all the rows of a timeline when it is opened, because a filtered list has only some of them. */
function useWholeTimeline(timeline: Timeline): Timeline {
  const [whole, setWhole] = useState(timeline);
  useEffect(() => {
    const [{ row }] = timeline;
    const filter =
      "call_id" in row ? { call_id: row.call_id } : { task_id: "task_id" in row ? row.task_id : undefined };
    if (!timelineKey(row)) return;
    call("audit.follow", filter).then(
      (feed) =>
        setWhole(
          timelinesIn(feed as FeedItem[]).find((found) => found.some((item) => item.row.seq === row.seq)) ?? timeline,
        ),
      () => setWhole(timeline),
    );
  }, [timeline.length]);
  return whole;
}

function Detail({ timeline }: { timeline: Timeline }) {
  const whole = useWholeTimeline(timeline);
  const [{ row: first }] = whole;
  return (
    <div class="detail">
      <ol class="timeline">
        {whole.map(({ row, summary }) => (
          <li key={row.seq}>
            <time>{row === first ? formatTime(row.at) : `+${formatLatency(row.at - first.at)}`}</time>
            <div>
              {escapeText(summary)}
              <Failures failed={"failed" in row ? row.failed : []} />
            </div>
          </li>
        ))}
      </ol>
      <Pairs pairs={evidenceIn(first)} />
    </div>
  );
}

function Heading({ item: { row, summary } }: { item: FeedItem }) {
  const what = row.kind === "review" ? `${row.tool} ${row.params}` : row.kind === "decision" && row.action;
  if (!what) return <span>{escapeText(summary)}</span>;
  return (
    <span>
      <code>{escapeText(what)}</code> <small>{row.actor}</small>
    </span>
  );
}

function TimelineRow({ timeline }: { timeline: Timeline }) {
  const [isOpen, setOpen] = useState(false);
  const { word, tone } = statusOf(timeline);
  return (
    <li class="timeline-row">
      <details onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>
          <Badge tone={tone}>{word}</Badge>
          <Heading item={timeline[0]} />
          <time>{formatTime(lastRowOf(timeline).at)}</time>
        </summary>
        {isOpen && <Detail timeline={timeline} />}
      </details>
    </li>
  );
}

export function Timelines({ timelines, empty }: { timelines: Timeline[]; empty: string }) {
  return (
    <Rows empty={empty}>
      {timelines.map((timeline) => (
        <TimelineRow key={timeline[0].row.seq} timeline={timeline} />
      ))}
    </Rows>
  );
}
