import { withUnit } from "../../../core/base/labels.ts";
import { Badge, Panel, Rows } from "../components.tsx";
import { escapeText, formatValue, formatWholeSeconds } from "../format.ts";
import { type Home, useNow } from "../live.ts";

export function Evidence({ home }: { home: Home }) {
  const now = useNow();
  return (
    <Panel name="Evidence">
      <Rows empty="The config has no facts.">
        {home.facts.map(({ fact, label, room, unit, value, source, observed_at, unheard }) => (
          <li key={fact} class="line">
            <div>
              {label ? <span title={fact}>{escapeText(label)}</span> : <code>{fact}</code>}
              <small>
                {room && `${escapeText(room)} · `}
                {source ?? (value === undefined ? "never reported" : "initial value")}
                {source &&
                  (observed_at === undefined ? ", age unknown" : `, ${formatWholeSeconds(now - observed_at)} ago`)}
              </small>
            </div>
            {unheard && <Badge tone="bad">sensor lost</Badge>}
            <strong class="value">
              {value === undefined ? "–" : formatValue(typeof value === "number" ? withUnit(value, unit) : value)}
            </strong>
          </li>
        ))}
      </Rows>
    </Panel>
  );
}
