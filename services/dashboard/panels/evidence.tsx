import { Badge, Panel, Rows } from "../components.tsx";
import { formatValue, formatWholeSeconds } from "../format.ts";
import { type Home, useNow } from "../live.ts";

export function Evidence({ home }: { home: Home }) {
  const now = useNow();
  return (
    <Panel name="Evidence">
      <Rows empty="The config has no facts.">
        {home.facts.map(({ fact, value, source, observed_at, unheard }) => (
          <li key={fact} class="line">
            <div>
              <code>{fact}</code>
              <small>
                {source ?? (value === undefined ? "never reported" : "initial value")}
                {source &&
                  (observed_at === undefined ? ", age unknown" : `, ${formatWholeSeconds(now - observed_at)} ago`)}
              </small>
            </div>
            {unheard && <Badge tone="bad">sensor lost</Badge>}
            <strong class="value">{value === undefined ? "–" : formatValue(value)}</strong>
          </li>
        ))}
      </Rows>
    </Panel>
  );
}
