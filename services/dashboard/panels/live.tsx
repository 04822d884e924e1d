import { useMemo } from "preact/hooks";
import type { AuditKind } from "../../../core/audit/events.ts";
import { timelinesIn } from "../../../core/audit/timeline.ts";
import { Panel } from "../components.tsx";
import type { ViewProps } from "../live.ts";
import { linkTo } from "../route.ts";
import { Timelines } from "./timeline.tsx";

const FEED_LENGTH = 12;
const LIVE_KINDS: AuditKind[] = ["decision", "review", "alert", "skill_state", "safety_move", "frozen", "thawed"];

/** The latest commands and tool calls, on the Home view. */
export function Live({ home, feed, refresh }: ViewProps) {
  const timelines = useMemo(
    () =>
      timelinesIn(feed.map(({ row }) => row))
        .filter(([first]) => LIVE_KINDS.includes(first.kind))
        .reverse(),
    [feed],
  );
  const toHistory = (
    <a class="button plain" href={linkTo("history")}>
      See all
    </a>
  );
  return (
    <Panel name="Live" aside={toHistory}>
      <Timelines timelines={timelines} limit={FEED_LENGTH} home={home} refresh={refresh}>
        <p class="card empty">Commands and tool calls appear here as they happen.</p>
      </Timelines>
    </Panel>
  );
}
