import { describeProgress } from "../../../core/base/hold-progress.ts";
import { deviceIn, formatValues, labelledAction } from "../../../core/base/labels.ts";
import { call, callWithDeadline } from "../api.ts";
import { useAttempt } from "../attempt.tsx";
import { Pairs, Panel } from "../components.tsx";
import { escapeText, formatWholeSeconds } from "../format.ts";
import { type Home, useNow } from "../live.ts";

function Approval({ hold, home, refresh }: { hold: Home["holds"][number]; home: Home; refresh(): void }) {
  const { id, action, args, requester_id, origin_id = requester_id, note, reason, expires_at } = hold;
  const { attempt, attemptAlways, isUnderWay, failureList } = useAttempt(refresh);
  const devices = new Map(home.devices.map((device) => [device.id, device]));
  const device = hold.kind === "command" ? deviceIn(action, devices) : undefined;
  const details: [string, string | false | undefined][] = [
    ["with", Object.keys(args).length > 0 && (device ? formatValues(args, device) : JSON.stringify(args))],
    ["on behalf of", origin_id !== requester_id && origin_id],
    ["held because", reason],
    ["approvals", describeProgress(hold)],
    ["it says, unchecked", note],
  ];
  return (
    <li class="card approval">
      <div>
        <h3>
          {requester_id} asks for <code>{escapeText(labelledAction(action, device))}</code>
        </h3>
        <small>expires in {formatWholeSeconds(expires_at - useNow())}</small>
        <Pairs pairs={details.flatMap(([term, text]) => (text ? [[term, text]] : []))} />
        {failureList}
      </div>
      {home.isOwner && (
        <div class="controls">
          <button
            type="button"
            aria-busy={isUnderWay("Reject")}
            onClick={() => attemptAlways("Reject", () => call("approval.reject", { id }))}
          >
            Reject
          </button>
          <button
            type="button"
            class="primary"
            aria-busy={isUnderWay("Approve")}
            onClick={() => attempt("Approve", () => callWithDeadline("approval.approve", { id }))}
          >
            Approve
          </button>
        </div>
      )}
    </li>
  );
}

export function Approvals({ home, refresh }: { home: Home; refresh(): void }) {
  if (home.holds.length === 0) return null;
  return (
    <Panel name="Waiting for approval">
      <ul class="stack">
        {home.holds.map((hold) => (
          <Approval key={hold.id} hold={hold} home={home} refresh={refresh} />
        ))}
      </ul>
    </Panel>
  );
}
