import { callWithDeadline } from "../api.ts";
import { useAttempt } from "../attempt.tsx";
import { Panel } from "../components.tsx";
import type { Home } from "../live.ts";
import { announce } from "../notice.tsx";

const DURATIONS = {
  "1 hour": 3600,
  "15 minutes": 900,
  "8 hours": 28_800,
  "1 day": 86_400,
  "1 week": 604_800,
  "30 days": 2_592_000,
};

export function Grant({ home, refresh }: { home: Home; refresh(): void }) {
  const { attempt, failureList } = useAttempt(refresh);

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const element = event.currentTarget as HTMLFormElement;
    const form = new FormData(element);
    const field = (name: string) => String(form.get(name) ?? "") || undefined;
    const [grantee = "", from, until, uses, hours] = ["grantee", "from", "until", "uses", "hours"].map(field);
    const terms = {
      from,
      until,
      duration_sec: until ? undefined : Number(field("duration")),
      uses: uses ? Number(uses) : undefined,
      hours: hours ? [hours] : undefined,
    };
    const scope = form.getAll("scope").map(String);
    attempt("Grant", async () => {
      if (scope.length === 0) throw new Error("Choose at least one action.");
      const lease = await callWithDeadline("lease.grant", { grantee, scope, ...terms });
      element.reset();
      announce(`Granted a lease to ${grantee}.`);
      return lease;
    });
  }

  return (
    <Panel name="Grant a lease">
      <form class="card stack" onSubmit={submit}>
        <div class="fields">
          <label>
            Agent
            <select name="grantee">
              {home.roster.map(({ id, role }) => role === "agent" && <option key={id}>{id}</option>)}
            </select>
          </label>
          <label>
            For
            <select name="duration">
              {Object.entries(DURATIONS).map(([label, seconds]) => (
                <option key={label} value={seconds}>
                  {label}
                </option>
              ))}
            </select>
          </label>
          <label>
            Uses
            <input name="uses" type="number" min="1" placeholder="any" />
          </label>
          <label>
            Hours
            <input name="hours" placeholder="08:00-18:00" />
          </label>
          <label>
            From (the home's time)
            <input name="from" type="datetime-local" />
          </label>
          <label>
            Until (in place of For)
            <input name="until" type="datetime-local" />
          </label>
        </div>
        <fieldset>
          <legend>Actions</legend>
          {home.skills
            .flatMap(({ actions }) => actions)
            .map((action) => (
              <label key={action} class="chip">
                <input type="checkbox" name="scope" value={action} />
                <code>{action}</code>
              </label>
            ))}
        </fieldset>
        {failureList}
        <button type="submit" class="primary">
          Grant
        </button>
      </form>
    </Panel>
  );
}
