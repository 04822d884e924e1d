import type { AuditEntry } from "../../../core/audit/events.ts";
import { Panel } from "../components.tsx";
import { escapeText, formatLatency } from "../format.ts";
import type { FeedItem } from "../timelines.ts";

const BUCKETS = [0.01, 0.03, 0.1, 0.3, 1, 3, 10, Infinity];
const MAX_BARS = 8;
/** The reason codes of a tool call about which an owner was asked. */
const HOLD_CODES = ["held", "approved", "rejected"];

function Bars({ bars, tone, empty }: { bars: [label: string, count: number][]; tone: string; empty: string }) {
  const most = Math.max(0, ...bars.map(([, count]) => count));
  if (most === 0) return <p class="card empty">{empty}</p>;
  return (
    <dl class={`card bars ${tone}`}>
      {bars.map(([label, count]) => (
        <div key={label}>
          <dt>{escapeText(label)}</dt>
          <dd>
            <span style={{ width: `${(85 * count) / most}%` }} />
            {count}
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function Blocks({ feed }: { feed: FeedItem[] }) {
  const reasons = feed.flatMap(({ row }) => {
    if (row.kind === "review") return row.decision === "deny" ? row.reason_code : [];
    return "failed" in row && !("dry_run" in row) ? row.failed.map(({ id }) => id) : [];
  });
  const bars = [...new Set(reasons)].map((reason): [string, number] => [
    reason,
    reasons.filter((other) => other === reason).length,
  ]);
  return (
    <Panel name="Blocks by reason" aside={<small>latest {feed.length} records</small>}>
      <Bars
        bars={bars.sort((a, b) => b[1] - a[1]).slice(0, MAX_BARS)}
        tone="bad"
        empty="Nothing has been blocked lately."
      />
    </Panel>
  );
}

const TOOL_CALL_BARS: Record<string, (row: AuditEntry) => boolean> = {
  reviewed: (row) => row.kind === "review",
  confined: (row) => row.kind === "confined" && !row.unconfined,
  asked: (row) =>
    row.kind === "review" && !row.observed && (row.decision === "ask" || HOLD_CODES.includes(row.reason_code)),
  "stopped by the sandbox": (row) => row.kind === "sandbox_stop",
  denied: (row) => row.kind === "review" && !row.observed && row.decision === "deny",
};

export function ToolCalls({ feed }: { feed: FeedItem[] }) {
  const bars = Object.entries(TOOL_CALL_BARS).map(([label, counts]): [string, number] => [
    label,
    feed.filter(({ row }) => counts(row)).length,
  ]);
  return (
    <Panel name="Tool calls">
      <Bars bars={bars} tone="good" empty="No tool call has been reviewed lately." />
    </Panel>
  );
}

export function Latency({ feed }: { feed: FeedItem[] }) {
  const times = feed
    .flatMap(({ row }) => (row.kind === "outcome" && row.outcome === "confirmed" ? row.seconds : []))
    .sort((a, b) => a - b);
  const percentile = (share: number) => formatLatency(times[Math.floor(share * times.length)] ?? 0);
  const bars = BUCKETS.map((limit, index): [string, number] => [
    limit === Infinity ? "longer" : `under ${formatLatency(limit)}`,
    times.filter((time) => time < limit && time >= (BUCKETS[index - 1] ?? 0)).length,
  ]);
  return (
    <Panel
      name="From send to confirmed"
      aside={
        times.length > 0 && (
          <small>
            median {percentile(0.5)}, p95 {percentile(0.95)}
          </small>
        )
      }
    >
      <Bars bars={bars} tone="good" empty="No device has moved lately." />
    </Panel>
  );
}
