import { useEffect, useRef, useState } from "preact/hooks";
import { describeActions } from "../../../core/base/action-words.ts";
import { splitAction } from "../../../core/protocol/constants.ts";
import { type Access, deviceNames } from "../access.ts";
import { callWithDeadline } from "../api.ts";
import { useAttempt } from "../attempt.tsx";
import { Field, Panel } from "../components.tsx";
import { homeTimezone, oneLine } from "../format.ts";
import { BLANK, DURATIONS, ON_A_DATE, termsIn, withGroupsIfTooMany } from "../grant-form.ts";
import type { Home } from "../live.ts";
import { announce } from "../notice.tsx";
import { setQuery, useRoute } from "../route.ts";
import { ActionPicker } from "./action-picker.tsx";

const GRANT = "Grant a lease";

export function Grant({ home, access, refresh }: { home: Home; access: Access; refresh(): void }) {
  const { attempt, isUnderWay, failureList } = useAttempt(refresh);
  const [grantee, setGrantee] = useState("");
  const [scope, setScope] = useState<string[]>([]);
  const [fields, setFields] = useState(BLANK);
  const agentField = useRef<HTMLSelectElement>(null);
  const { query } = useRoute();
  const names = deviceNames(home, access);
  const agents = home.roster.filter(({ role }) => role === "agent").map(({ id }) => id);

  // An agent's card, or a block in the history, asks for this form with `#access?grant=AGENT&action=ACTION`.
  useEffect(() => {
    const { grant, action } = query;
    if (grant === undefined) return;
    setGrantee(agents.includes(grant) ? grant : "");
    if (action && names.devices.has(splitAction(action).device)) setScope([action]);
    agentField.current?.closest("section")?.scrollIntoView({ block: "center" });
    agentField.current?.focus({ preventScroll: true });
    setQuery({ grant: undefined, action: undefined });
  }, [query]);

  async function grant() {
    if (scope.length === 0) throw new Error("Tick at least one action.");
    const input = { grantee, scope: withGroupsIfTooMany(scope, names), ...termsIn(fields) };
    const lease = await callWithDeadline("lease.grant", input);
    setScope([]);
    setFields(BLANK);
    announce(`Granted to ${grantee}: ${oneLine(describeActions(lease.scope, names), 80)}.`);
    return lease;
  }

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    attempt(GRANT, grant);
  }

  const bind = (name: keyof typeof BLANK) => ({
    value: fields[name],
    onInput: ({ currentTarget: { value } }: { currentTarget: { value: string } }) =>
      setFields((before) => ({ ...before, [name]: value })),
  });
  const options = (labels: string[]) => labels.map((label) => <option key={label}>{label}</option>);

  return (
    <Panel name={GRANT}>
      <form class="card stack access-form" onSubmit={submit}>
        <Field label="Agent">
          <select
            ref={agentField}
            required
            value={grantee}
            onInput={({ currentTarget }) => setGrantee(currentTarget.value)}
          >
            <option value="">Choose an agent</option>
            {options(agents)}
          </select>
        </Field>
        <ActionPicker home={home} names={names} chosen={scope} onChange={setScope} />
        <div class="fields">
          <Field label="Starts">
            <select {...bind("starts")}>{options(["Now", ON_A_DATE])}</select>
          </Field>
          <Field label="Ends">
            <select {...bind("ends")}>{options([...DURATIONS.keys(), ON_A_DATE])}</select>
          </Field>
        </div>
        {fields.starts === ON_A_DATE && (
          <Field label="From">
            <input type="datetime-local" required {...bind("from")} />
          </Field>
        )}
        {fields.ends === ON_A_DATE && (
          <Field label="Until">
            <input type="datetime-local" required {...bind("until")} />
          </Field>
        )}
        <div class="fields access-hours">
          <Field label="Hours">
            <input placeholder="Any hour" autocapitalize="none" aria-describedby="hours-help" {...bind("hours")} />
          </Field>
          <Field label="Uses">
            <input type="number" inputMode="numeric" min="1" placeholder="Any" {...bind("uses")} />
          </Field>
        </div>
        <small id="hours-help">
          Hours are written like 08:00-18:00 or mon-fri 09:00-17:00. Dates and hours are in the home's time (
          {homeTimezone()}).
        </small>
        {failureList}
        <button type="submit" class="primary" aria-busy={isUnderWay(GRANT)}>
          Grant
        </button>
      </form>
    </Panel>
  );
}
