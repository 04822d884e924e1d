import { Panel } from "../components.tsx";
import type { ViewProps } from "../live.ts";
import { timelinesIn } from "../timelines.ts";
import { Timelines } from "./timeline.tsx";

const FEED_LENGTH = 12;
const LIVE_KINDS = ["decision", "review", "alert", "skill_state", "safety_move", "frozen", "thawed"];

/** The latest commands and tool calls, on the Home view. */
export function Live({ feed }: ViewProps) {
  const timelines = timelinesIn(feed).filter(([{ row }]) => LIVE_KINDS.includes(row.kind));
  return (
    <Panel name="Live">
      <Timelines
        timelines={timelines.slice(0, FEED_LENGTH)}
        empty="Commands and tool calls appear here as they happen."
      />
    </Panel>
  );
}
