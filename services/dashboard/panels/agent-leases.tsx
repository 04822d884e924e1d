// The blocks of an agent's card: one for each thing that gives the agent authority.
import type { ComponentChildren } from "preact";
import { formatCount } from "../../../core/base/text.ts";
import { type AgentAccess, describeLimits, describePeriod, type Lease } from "../access.ts";
import { Badge } from "../components.tsx";
import { escapeText } from "../format.ts";
import { Abilities } from "./abilities.tsx";

const NOT_NOW: Partial<Record<Lease["status"], string>> = {
  not_started: "not started",
  off_hours: "outside its hours",
  waiting: "waits for the clock",
};

interface BlockProps {
  heading: ComponentChildren;
  detail?: string;
  control?: ComponentChildren;
  children: ComponentChildren;
}

const Block = ({ heading, detail, control, children }: BlockProps) => (
  <li class="access-block">
    <div class="line">
      <div>
        <h4>{heading}</h4>
        {detail && <small>{escapeText(detail)}</small>}
      </div>
      {control}
    </div>
    {children}
  </li>
);

interface Props {
  agent: AgentAccess;
  revokeButton(lease: Lease): ComponentChildren;
  showMore?(): void;
}

export function AgentLeases({ agent, revokeButton, showMore }: Props) {
  const { id, without_lease, leases, older_leases, indirectly } = agent;
  if (without_lease.length + leases.length + indirectly.length === 0) return null;
  const moreButton = showMore && (
    <button type="button" aria-label={`Show each older lease of ${id}`} onClick={showMore}>
      Show each
    </button>
  );
  return (
    <ul class="access-blocks">
      {without_lease.length > 0 && (
        <Block heading="Without a lease" detail="A Skill allows this for as long as it is installed">
          <Abilities abilities={without_lease} />
        </Block>
      )}
      {leases.map(({ lease, ...allows }) => (
        <Block
          key={lease.id}
          heading={
            <>
              {describePeriod(lease)} {NOT_NOW[lease.status] && <Badge tone="wait">{NOT_NOW[lease.status]}</Badge>}
            </>
          }
          detail={describeLimits(lease)}
          control={revokeButton(lease)}
        >
          <Abilities {...allows} />
        </Block>
      ))}
      {older_leases && (
        <Block heading={`Under ${formatCount(older_leases.count, "older lease")}`} control={moreButton}>
          <Abilities {...older_leases} />
        </Block>
      )}
      {indirectly.length > 0 && (
        <Block heading="Through others">
          <Abilities abilities={[{ actions: [], what: indirectly, terms: [] }]} />
        </Block>
      )}
    </ul>
  );
}
