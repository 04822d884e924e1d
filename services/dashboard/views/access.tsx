import type { ViewProps } from "../live.ts";
import { Grant } from "../panels/grant.tsx";
import { Leases } from "../panels/leases.tsx";
import { Roster } from "../panels/roster.tsx";
import { Skills } from "../panels/skills.tsx";

export const AccessView = ({ home, refresh }: ViewProps) => (
  <div class="columns">
    <div class="sections">
      <Leases home={home} refresh={refresh} />
      {home.isOwner && <Grant home={home} refresh={refresh} />}
      <Skills home={home} />
    </div>
    <Roster home={home} />
  </div>
);
