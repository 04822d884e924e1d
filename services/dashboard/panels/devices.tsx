import { formatValues, nameOf, unitOf } from "../../../core/base/labels.ts";
import type { ValueType } from "../../../core/input/value-type.ts";
import { useAttempt } from "../attempt.tsx";
import { isSafe, opensUp, perform } from "../commands.ts";
import { Badge, Panel } from "../components.tsx";
import { escapeText, title } from "../format.ts";
import type { Home } from "../live.ts";
import { ask } from "../question.tsx";
import type { Tone } from "../timelines.ts";

type Device = Home["devices"][number];
type Argument = ValueType & { optional?: boolean };

const TONES: Record<string, Tone> = {
  ...{ locked: "good", closed: "good", on: "wait", unlocked: "wait", unlatched: "wait", open: "wait", moving: "wait" },
  ...{ jammed: "bad", offline: "bad", unknown: "bad" },
};

function Field({
  name,
  type: { type, values = type === "boolean" ? ["true", "false"] : undefined, min, max, optional },
  unit = "",
}: {
  name: string;
  type: Argument;
  unit?: string;
}) {
  if (!values)
    return (
      <input
        name={name}
        aria-label={name}
        placeholder={`${min}–${max} ${unit}`.trim()}
        type="number"
        step="any"
        min={min}
        max={max}
        required={!optional}
      />
    );
  return (
    <select name={name} aria-label={name}>
      {values.map((value) => (
        <option key={value}>{value}</option>
      ))}
    </select>
  );
}

function valueFrom(form: FormData, name: string, { type }: Argument) {
  const text = String(form.get(name));
  return { number: Number(text), boolean: text === "true", string: text, list: [text] }[type];
}

function DeviceCard({ device, home, refresh }: { device: Device; home: Home; refresh(): void }) {
  const { id, kind, state, verbs, args, label: ownLabel, room, values = {} } = device;
  const { attempt, attemptAlways, isUnderWay, failureList } = useAttempt(refresh);
  const skill = home.skills.find(({ actions }) => actions.some((action) => action.endsWith(`(${id})`)));

  function control(verb: string) {
    // Of the optional arguments, only a light's brightness is worth the room on a card.
    const fields = Object.entries((args[verb] ?? {}) as Record<string, Argument>).filter(
      ([, { optional }]) => !optional || kind === "light",
    );
    const label = escapeText(`${title(verb)} ${nameOf(id, { label: ownLabel ?? title(id).toLowerCase(), room })}`);
    function submit(event: SubmitEvent): void {
      event.preventDefault();
      const element = event.currentTarget as HTMLFormElement;
      const form = new FormData(element);
      const filled = fields.filter(([name]) => form.get(name) !== "");
      const given = Object.fromEntries(filled.map(([name, type]) => [name, valueFrom(form, name, type)]));
      const isSlow = kind === "cover" || kind === "climate";
      const work = () => perform({ sender: home.me.id, device: id, verb, args: given, isSlow });
      if (isSafe(verb)) attemptAlways(label, work);
      else if (opensUp(verb) || (kind === "cover" && verb === "set"))
        ask({ opener: event.submitter ?? element, label, yes: verb, onYes: () => attempt(label, work) });
      else attempt(label, work);
    }
    return (
      <form key={verb} onSubmit={submit}>
        {fields.map(([name, type]) => (
          <Field key={name} name={name} type={type} unit={unitOf(name, device)} />
        ))}
        <button type="submit" aria-busy={isUnderWay(label)} aria-label={label}>
          {title(verb)}
        </button>
      </form>
    );
  }

  return (
    <li class="card device">
      <div class="line">
        <div>
          <h3>{escapeText(ownLabel ?? title(id))}</h3>
          <small>
            {room && `${escapeText(room)} · `}
            {skill ? `${skill.name}${skill.state ? `: ${skill.state}` : " Skill"}` : `A ${kind} with no policy`}
          </small>
        </div>
        <Badge tone={TONES[state] ?? "quiet"}>{escapeText(state)}</Badge>
      </div>
      {Object.keys(values).length > 0 && <small>{formatValues(values, device).replaceAll("_", " ")}</small>}
      {home.isOwner && <div class="controls">{verbs.map(control)}</div>}
      {failureList}
    </li>
  );
}

export function Devices({ home, refresh }: { home: Home; refresh(): void }) {
  return (
    <Panel name="Devices">
      <ul class="devices">
        {home.devices.map((device) => (
          <DeviceCard key={device.id} device={device} home={home} refresh={refresh} />
        ))}
      </ul>
      {home.devices.length === 0 && <p class="card empty">The config has no devices yet.</p>}
    </Panel>
  );
}
