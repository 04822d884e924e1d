// Sums up the rows that History lists, so the charts follow its filters. A chart with nothing to show takes no room.
import type { AuditEntry } from "../../../core/audit/events.ts";
import type { Timeline } from "../../../core/audit/timeline.ts";
import { checkOf, type GatewayCheck } from "../../../core/protocol/checks.ts";
import type { Failure } from "../../../core/tasks/task.ts";
import { Panel, type Tone } from "../components.tsx";
import { oneLine, title } from "../format.ts";
import { blockIn } from "../history/headline.ts";

const MAX_BARS = 6;

type Bar = [label: string, count: number];

function Chart({ name, bars, tone }: { name: string; bars: Bar[]; tone: Tone }) {
  const most = Math.max(0, ...bars.map(([, count]) => count));
  if (most === 0) return null;
  return (
    <Panel name={name} aside={<small>in this list</small>}>
      <dl class={`card bars ${tone}`}>
        {bars.map(([label, count]) => (
          <div key={label}>
            <dt>{oneLine(label)}</dt>
            <dd>
              <span style={{ width: `${(85 * count) / most}%` }} />
              {count}
            </dd>
          </div>
        ))}
      </dl>
    </Panel>
  );
}

const CHECK_NAMES: Partial<Record<GatewayCheck, string>> = {
  lease: "No valid lease",
  sees: "Hidden device",
  policy: "No policy",
  action: "No such action",
  recipient: "No such recipient",
  args: "Bad arguments",
  max_change: "Too large a change",
};

const labelOf = (failure: Failure) => {
  const check = checkOf(failure);
  return (check ? CHECK_NAMES[check] : failure.say) || title(failure.id);
};

function reasonsOf(timeline: Timeline): string[] {
  const [first] = timeline;
  if (first.kind === "review") return first.decision === "deny" && !first.observed ? [title(first.reason_code)] : [];
  return "dry_run" in first && first.dry_run ? [] : (blockIn(timeline)?.failed.map(labelOf) ?? []);
}

export function Blocks({ timelines }: { timelines: Timeline[] }) {
  const counts = new Map<string, number>();
  for (const reason of timelines.flatMap(reasonsOf)) counts.set(reason, (counts.get(reason) ?? 0) + 1);
  return <Chart name="Blocks by reason" bars={[...counts].sort((a, b) => b[1] - a[1]).slice(0, MAX_BARS)} tone="bad" />;
}

/** The reason codes of a tool call about which an owner was asked. */
const HOLD_CODES = ["held", "approved", "rejected"];

const TOOL_CALL_BARS: Record<string, (row: AuditEntry) => boolean> = {
  Reviewed: (row) => row.kind === "review",
  Confined: (row) => row.kind === "confined" && !row.unconfined,
  Asked: (row) =>
    row.kind === "review" && !row.observed && (row.decision === "ask" || HOLD_CODES.includes(row.reason_code)),
  "Stopped by the sandbox": (row) => row.kind === "sandbox_stop",
  Denied: (row) => row.kind === "review" && !row.observed && row.decision === "deny",
};

export function ToolCalls({ timelines }: { timelines: Timeline[] }) {
  const bars = Object.entries(TOOL_CALL_BARS).map(
    ([label, counts]): Bar => [label, timelines.filter((timeline) => timeline.some(counts)).length],
  );
  return <Chart name="Tool calls" bars={bars} tone="good" />;
}
