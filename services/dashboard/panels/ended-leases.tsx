import { useState } from "preact/hooks";
import { describeActions } from "../../../core/base/action-words.ts";
import { type Access, describeEnd, deviceNames } from "../access.ts";
import { Panel, Rows } from "../components.tsx";
import { escapeText, oneLine } from "../format.ts";
import type { Home } from "../live.ts";

const SHOWN_AT_FIRST = 5;

export function EndedLeases({ home, access, showMore }: { home: Home; access: Access; showMore?(): void }) {
  const [isOpen, setOpen] = useState(false);
  const names = deviceNames(home, access);
  const shown = isOpen ? access.ended_leases : access.ended_leases.slice(0, SHOWN_AT_FIRST);
  const more = shown.length < access.ended_leases.length ? () => setOpen(true) : showMore;
  return (
    <Panel name="Ended leases">
      <Rows empty="No lease has ended in the last seven days.">
        {shown.map((lease) => (
          <li key={lease.id}>
            <strong>{lease.grantee}</strong> {oneLine(describeActions(lease.scope, names), 300)}
            <small>{escapeText(describeEnd(lease))}</small>
          </li>
        ))}
      </Rows>
      {more && (
        <button type="button" class="more" onClick={more}>
          Show earlier leases
        </button>
      )}
    </Panel>
  );
}
