import type { ViewProps } from "../live.ts";
import { Blocks, Latency, ToolCalls } from "../panels/charts.tsx";
import { History } from "../panels/history.tsx";

export const HistoryView = ({ home, feed }: ViewProps) => (
  <div class="columns">
    <History home={home} />
    <div class="sections">
      <Blocks feed={feed} />
      <ToolCalls feed={feed} />
      <Latency feed={feed} />
    </div>
  </div>
);
