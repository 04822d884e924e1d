import { Badge, Panel, Rows } from "../components.tsx";
import { formatWholeSeconds, oneLine } from "../format.ts";
import { type Home, useNow } from "../live.ts";

/** Says whether a principal is connected and, if it is not, when it last was. */
export function Presence({ principal: { online, revoked, last_seen_at } }: { principal: Home["roster"][number] }) {
  const now = useNow();
  if (revoked) return <Badge tone="bad">revoked</Badge>;
  if (online) return <Badge tone="good">online</Badge>;
  return <Badge tone="quiet">{last_seen_at ? `${formatWholeSeconds(now - last_seen_at)} ago` : "not seen"}</Badge>;
}

/** Lists the principals that are not agents. Each agent has a card of its own. */
export function Roster({ home }: { home: Home }) {
  const others = home.roster.filter(({ role }) => role !== "agent");
  return (
    <Panel name="Everyone else">
      <Rows empty="Nobody.">
        {others.map((principal) => (
          <li key={principal.id} class="line">
            <div>
              <strong>{principal.id}</strong>
              <small>
                {principal.agent_state ? `${principal.role}, says ${oneLine(principal.agent_state)}` : principal.role}
              </small>
            </div>
            <Presence principal={principal} />
          </li>
        ))}
      </Rows>
    </Panel>
  );
}
