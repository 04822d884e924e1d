import { useEffect, useState } from "preact/hooks";
import type { AuditEntry } from "../../../core/audit/events.ts";
import { call } from "../api.ts";
import { Badge, Failures, Pairs, Rows } from "../components.tsx";
import { escapeText, formatLatency, formatTime, formatValue, formatWholeSeconds } from "../format.ts";
import { endOf, type Line, type Story, statusOf, storiesIn, threadOf } from "../timelines.ts";

function evidenceIn(row: AuditEntry): [string, string][] {
  if (row.kind === "request") return [["request", row.text]];
  if (row.kind === "review")
    return [
      ["call", row.params],
      ["verdict", row.reason],
      ...row.effects.map(({ kind, target }): [string, string] => [kind, target]),
    ];
  const { reads = {}, missing = [], now = row.at } = ("evidence" in row && row.evidence) || {};
  const told = Object.entries({ args: "args" in row && row.args, "it says": "note" in row && row.note });
  const named = (path: string) => path.replace(/^state\./, "");
  return [
    ...told.flatMap(([term, value]): [string, string][] =>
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

/** A filtered list has only some rows of a story, so the rest are fetched when it is opened. */
function useWhole(story: Story): Story {
  const [whole, setWhole] = useState(story);
  useEffect(() => {
    const [{ row }] = story;
    const filter =
      "call_id" in row ? { call_id: row.call_id } : { task_id: "task_id" in row ? row.task_id : undefined };
    if (!threadOf(row)) return;
    call("audit.follow", filter).then(
      (lines) =>
        setWhole(storiesIn(lines as Line[]).find((one) => one.some((line) => line.row.seq === row.seq)) ?? story),
      () => setWhole(story),
    );
  }, [story.length]);
  return whole;
}

function Detail({ story }: { story: Story }) {
  const whole = useWhole(story);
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

function Heading({ line: { row, summary } }: { line: Line }) {
  const what = row.kind === "review" ? `${row.tool} ${row.params}` : row.kind === "decision" && row.action;
  if (!what) return <span>{escapeText(summary)}</span>;
  return (
    <span>
      <code>{escapeText(what)}</code> <small>{row.actor}</small>
    </span>
  );
}

function StoryRow({ story }: { story: Story }) {
  const [isOpen, setOpen] = useState(false);
  const { word, tone } = statusOf(story);
  return (
    <li class="story">
      <details onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>
          <Badge tone={tone}>{word}</Badge>
          <Heading line={story[0]} />
          <time>{formatTime(endOf(story).at)}</time>
        </summary>
        {isOpen && <Detail story={story} />}
      </details>
    </li>
  );
}

export function Stories({ stories, empty }: { stories: Story[]; empty: string }) {
  return (
    <Rows empty={empty}>
      {stories.map((story) => (
        <StoryRow key={story[0].row.seq} story={story} />
      ))}
    </Rows>
  );
}
