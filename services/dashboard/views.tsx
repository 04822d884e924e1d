import { Panel } from "./components.tsx";
import type { Home } from "./live.ts";
import { Blocks, Latency, ToolCalls } from "./panels/charts.tsx";
import { Devices } from "./panels/devices.tsx";
import { Evidence } from "./panels/evidence.tsx";
import { Grant } from "./panels/grant.tsx";
import { History } from "./panels/history.tsx";
import { Leases } from "./panels/leases.tsx";
import { Roster } from "./panels/roster.tsx";
import { Skills } from "./panels/skills.tsx";
import { Timelines } from "./panels/timeline.tsx";
import { type FeedItem, timelinesIn } from "./timelines.ts";

const FEED_LENGTH = 25;
const LIVE_KINDS = ["decision", "review", "alert", "skill_state", "safety_move", "frozen", "thawed"];

interface Props {
  home: Home;
  feed: FeedItem[];
  refresh(): void;
}

function HomeView({ home, feed, refresh }: Props) {
  const timelines = timelinesIn(feed).filter(([{ row }]) => LIVE_KINDS.includes(row.kind));
  return (
    <>
      <Devices home={home} refresh={refresh} />
      <div class="columns">
        <Panel name="Live">
          <Timelines
            timelines={timelines.slice(0, FEED_LENGTH)}
            empty="Commands and tool calls appear here as they happen."
          />
        </Panel>
        <Evidence home={home} />
      </div>
    </>
  );
}

const HistoryView = ({ home, feed }: Props) => (
  <div class="columns">
    <History home={home} />
    <div class="sections">
      <Blocks feed={feed} />
      <ToolCalls feed={feed} />
      <Latency feed={feed} />
    </div>
  </div>
);

const AccessView = ({ home, refresh }: Props) => (
  <div class="columns">
    <div class="sections">
      <Leases home={home} refresh={refresh} />
      {home.isOwner && <Grant home={home} refresh={refresh} />}
      <Skills home={home} />
    </div>
    <Roster home={home} />
  </div>
);

export const VIEWS = { home: HomeView, history: HistoryView, access: AccessView };
