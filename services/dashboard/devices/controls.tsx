// The controls that devices are worked with. No button changes its verb or its place when the device's state changes.
import { useEffect, useState } from "preact/hooks";
import { unitOf } from "../../../core/base/labels.ts";
import { title } from "../format.ts";
import { Icon, type IconName } from "../icons.tsx";
import { ValueField, valueIn } from "../value-field.tsx";
import type { Remote } from "./remote.tsx";
import { isOpener, quantity } from "./state.ts";

/** The state that each verb leads to. The button for the present state stands out. */
const STATE_AFTER = new Map(
  Object.entries({ lock: "locked", unlock: "unlocked", on: "on", off: "off", open: "open", close: "closed" }),
);
const COVER_ICONS = new Map<string, IconName>([
  ["open", "up"],
  ["stop", "stop"],
  ["close", "down"],
]);

export function VerbButton({ remote, verb }: { remote: Remote; verb: string }) {
  const { device } = remote;
  const icon = device.kind === "cover" && !isOpener(device) && COVER_ICONS.get(verb);
  return (
    <button
      type="button"
      class={!icon && STATE_AFTER.get(verb) === device.state ? "current" : undefined}
      title={icon ? title(verb) : undefined}
      aria-label={remote.labelOf(verb)}
      aria-busy={remote.isUnderWay(verb)}
      onClick={({ currentTarget }) => remote.send(verb, {}, currentTarget)}
    >
      {icon ? <Icon name={icon} /> : title(verb)}
    </button>
  );
}

/** A slider for a verb's one number. Only its button sends, because a thumb that scrolls the page can drag a slider. */
export function Level({ remote, verb, name }: { remote: Remote; verb: string; name: string }) {
  const { min = 0, max = 100 } = remote.argumentsOf(verb)[name] ?? {};
  const [draft, setDraft] = useState<number>();
  const reported = remote.device.values?.[name];
  useEffect(() => setDraft(undefined), [reported]);
  const level = draft ?? reported ?? max;
  const args = { [name]: level };
  return (
    <div class="setting">
      <label class="field">
        <span>
          {title(name)} <b>{quantity(remote.device, name, level)}</b>
        </span>
        <input
          type="range"
          min={min}
          max={max}
          value={level}
          style={{ "--filled": `${(100 * (level - min)) / (max - min)}%` }}
          onInput={({ currentTarget }) => setDraft(currentTarget.valueAsNumber)}
        />
      </label>
      <button
        type="button"
        aria-label={`Set ${name} of ${remote.name}`}
        aria-busy={remote.isUnderWay(verb, args)}
        onClick={({ currentTarget }) => remote.send(verb, args, currentTarget)}
      >
        Set
      </button>
    </div>
  );
}

/** A verb with a field for each of its arguments. */
export function VerbForm({ remote, verb }: { remote: Remote; verb: string }) {
  const fields = Object.entries(remote.argumentsOf(verb));

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    const given = fields.flatMap(([name, declared]) => {
      const value = valueIn(form, name, declared);
      return value === undefined ? [] : [[name, value]];
    });
    remote.send(verb, Object.fromEntries(given), event.submitter ?? form);
  }

  return (
    <form class="setting" onSubmit={submit}>
      {fields.map(([name, declared]) => {
        const unit = declared.type === "number" && name !== "seconds" && unitOf(name, remote.device);
        const notes = [unit, declared.optional && "optional"].filter(Boolean).join(", ");
        return (
          <ValueField key={name} name={name} label={`${title(name)}${notes && ` (${notes})`}`} declared={declared} />
        );
      })}
      <button type="submit" aria-label={`${remote.labelOf(verb)} as entered`}>
        {title(verb)}
      </button>
    </form>
  );
}
