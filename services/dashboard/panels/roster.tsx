import { Badge, Panel, Rows } from "../components.tsx";
import { escapeText, formatWholeSeconds } from "../format.ts";
import { type Home, useNow } from "../live.ts";

export function Roster({ home }: { home: Home }) {
  const now = useNow();
  return (
    <Panel name="Roster">
      <Rows empty="Nobody.">
        {home.roster.map(({ id, role, online, revoked, suspended, last_seen_at, agent_state }) => (
          <li key={id} class="line">
            <div>
              <strong>{id}</strong>
              <small>{agent_state ? `${role}, says ${escapeText(agent_state)}` : role}</small>
            </div>
            {suspended && <Badge tone="bad">suspended</Badge>}
            {revoked ? (
              <Badge tone="bad">revoked</Badge>
            ) : (
              <Badge tone={online ? "good" : "quiet"}>
                {online ? "online" : last_seen_at ? `${formatWholeSeconds(now - last_seen_at)} ago` : "not seen"}
              </Badge>
            )}
          </li>
        ))}
      </Rows>
    </Panel>
  );
}
