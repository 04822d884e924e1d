import { useEffect, useState } from "preact/hooks";
import { MIB } from "../../../core/base/sizes.ts";
import type { Output } from "../../../core/protocol/operations/index.ts";
import { call } from "../api.ts";
import { useAttempt } from "../attempt.tsx";
import { Badge, Failures, Panel, Rows } from "../components.tsx";
import { formatTime, formatWholeSeconds } from "../format.ts";
import { type Home, useNow } from "../live.ts";
import { ask } from "../question.tsx";

const PAGE = 50;
/** An answer ends before the lease that would take it over 1 MiB. An answer this long may have ended for that reason. */
const NEARLY_FULL = 0.8 * MIB;

type Lease = Output<"lease.list">[number];

/** Reads one page of the leases that have not ended, and reads it again whenever `home` has been read again. */
function useLeasePage(home: Home) {
  // The id of the last lease on each earlier page.
  const [cursors, setCursors] = useState<string[]>([]);
  const [found, setFound] = useState<Lease[]>();
  const back = () => setCursors(cursors.slice(0, -1));

  useEffect(() => {
    let isWanted = true;
    void call("lease.list", { after: cursors.at(-1), limit: PAGE + 1 }, AbortSignal.timeout(5000))
      .catch(() => undefined)
      .then((leases) => {
        if (!isWanted) return;
        if (!leases?.length && cursors.length > 0) back();
        else if (leases) setFound(leases);
      });
    return () => {
      isWanted = false;
    };
  }, [home, cursors]);

  const leases = found?.slice(0, PAGE);
  const mayHaveMore = found && (found.length > PAGE || JSON.stringify(found).length > NEARLY_FULL);
  const last = mayHaveMore ? leases?.at(-1) : undefined;
  return {
    leases,
    previous: cursors.length > 0 ? back : undefined,
    next: last && last.id !== cursors.at(-1) ? () => setCursors([...cursors, last.id]) : undefined,
  };
}

function Terms({ lease, home, now }: { lease: Lease; home: Home; now: number }) {
  const { grantee, scope, starts_at = 0, expires_at, uses_left, hours = [] } = lease;
  const uses = uses_left ? [uses_left > 1 ? `${uses_left} uses` : "1 use"] : [];
  const period =
    now < starts_at
      ? `from ${formatTime(starts_at)} until ${formatTime(expires_at)}`
      : `${formatWholeSeconds(expires_at - now)} left`;
  const governed = home.skills.flatMap(({ actions, problems }) => (problems.length === 0 ? actions : []));
  const blocked = scope.filter((action) => !governed.includes(action)).join(", ");
  return (
    <div>
      <strong>{grantee}</strong> <code>{scope.join(" ")}</code>
      <small>{[period, ...uses, ...hours].join(", ")}</small>
      {blocked && <Failures failed={[{ id: "no policy", reason: `${blocked} stays blocked until you add a Skill` }]} />}
    </div>
  );
}

export function Leases({ home, refresh }: { home: Home; refresh(): void }) {
  const { attemptAlways, failureList } = useAttempt(refresh);
  const { leases, previous, next } = useLeasePage(home);
  const now = useNow();

  const askToRevokeAll = (opener: HTMLElement) =>
    ask({
      opener,
      label: "Revoke all leases",
      consequence: "Every agent loses its leases. This cannot be undone.",
      yes: "revoke all",
      onYes: () => attemptAlways("Revoke all", () => call("lease.revoke_all", {})),
    });
  const revokeAll = home.isOwner && (previous || leases?.[1]) && (
    <button type="button" class="danger" onClick={({ currentTarget }) => askToRevokeAll(currentTarget)}>
      Revoke all
    </button>
  );
  return (
    <Panel name="Leases" aside={revokeAll}>
      {failureList}
      <Rows empty={leases ? "No agent holds a lease." : "Reading the leases…"}>
        {(leases ?? []).map((lease) => (
          <li key={lease.id} class="line">
            <Terms lease={lease} home={home} now={now} />
            {lease.status !== "active" && <Badge tone="wait">{lease.status.replace("_", " ")}</Badge>}
            {home.isOwner && (
              <button
                type="button"
                aria-label={`Revoke ${lease.grantee}'s lease`}
                onClick={() => attemptAlways("Revoke", () => call("lease.revoke", { id: lease.id }))}
              >
                Revoke
              </button>
            )}
          </li>
        ))}
      </Rows>
      {(previous || next) && (
        <div class="controls more">
          <button type="button" disabled={!previous} onClick={previous}>
            Older leases
          </button>
          <button type="button" disabled={!next} onClick={next}>
            Newer leases
          </button>
        </div>
      )}
    </Panel>
  );
}
