import { Panel } from "../components.tsx";
import type { ViewProps } from "../live.ts";

export const DigestView = (_: ViewProps) => (
  <Panel name="Digest">
    <p class="card empty">There is no digest yet.</p>
  </Panel>
);
