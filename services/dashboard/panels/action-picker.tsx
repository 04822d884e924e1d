// Chooses the actions of a new lease: first a device or a group, and then its verbs.
import { useEffect, useState } from "preact/hooks";
import {
  actionPhrases,
  capitalise,
  type DeviceNames,
  describeVerb,
  groupName,
  plainName,
} from "../../../core/base/action-words.ts";
import { splitAction } from "../../../core/protocol/constants.ts";
import { Field } from "../components.tsx";
import { escapeText } from "../format.ts";
import type { Home } from "../live.ts";

/** A device or a group, with the verbs that a lease can usefully cover. */
interface Target {
  id: string;
  name: string;
  members: readonly string[];
  verbs: string[];
}

/** Lists the devices and the groups. A verb is offered if every member has it, and has a policy for it. */
function targetsIn(home: Home, names: Required<DeviceNames>) {
  const governed = new Set(home.skills.flatMap(({ actions }) => actions));
  const verbsOf = (id: string) =>
    (home.devices.find((device) => device.id === id)?.verbs ?? []).filter((verb) => governed.has(`${verb}(${id})`));
  function target(id: string, name: string, members: readonly string[]): Target[] {
    const verbs = verbsOf(members[0] ?? "").filter((verb) => members.every((member) => verbsOf(member).includes(verb)));
    return verbs.length > 0 ? [{ id, name: escapeText(name), members, verbs }] : [];
  }
  return {
    Devices: home.devices.flatMap(({ id }) => target(id, plainName(id, names.devices), [id])),
    Groups: [...names.groups].flatMap(([id, members]) => target(id, groupName(id, members, names), members)),
  };
}

interface Props {
  home: Home;
  names: Required<DeviceNames>;
  /** The chosen actions, each on one device. The lease covers exactly these, whatever becomes of a group meanwhile. */
  chosen: string[];
  onChange(chosen: string[]): void;
}

export function ActionPicker({ home, names, chosen, onChange }: Props) {
  const [targetId, setTargetId] = useState<string>();
  const targets = targetsIn(home, names);
  const all = Object.values(targets).flat();
  const target = all.find(({ id }) => id === targetId) ?? all[0];

  // A link from another view can choose an action on a device that is not in view.
  useEffect(() => {
    const devices = chosen.map((action) => splitAction(action).device);
    if (chosen.length === 1 && !target?.members.some((member) => devices.includes(member))) setTargetId(devices[0]);
  }, [chosen]);

  if (!target) return <p class="callout wait">No Skill has a policy yet. Add one with: skillguard skill add</p>;

  function verbChip(verb: string, { name, members }: Target) {
    const actions = members.map((member) => `${verb}(${member})`);
    const isChosen = actions.every((action) => chosen.includes(action));
    const others = chosen.filter((action) => !actions.includes(action));
    const words = capitalise(describeVerb(verb));
    return (
      <label key={actions.join()} class="chip">
        <input
          type="checkbox"
          aria-label={`${words} ${name}`}
          checked={isChosen}
          onChange={() => onChange(isChosen ? others : [...others, ...actions])}
        />
        {words}
      </label>
    );
  }

  return (
    <>
      <Field label="Device or group">
        <select value={target.id} onChange={({ currentTarget }) => setTargetId(currentTarget.value)}>
          {Object.entries(targets).map(
            ([label, list]) =>
              list.length > 0 && (
                <optgroup key={label} label={label}>
                  {list.map(({ id, name }) => (
                    <option key={id} value={id}>
                      {name}
                    </option>
                  ))}
                </optgroup>
              ),
          )}
        </select>
      </Field>
      <fieldset>
        <legend>Actions</legend>
        {target.verbs.map((verb) => verbChip(verb, target))}
      </fieldset>
      <div class="callout quiet line access-chosen">
        <p aria-live="polite">
          {chosen.length === 0
            ? "Tick what the lease covers. It can cover several devices."
            : `The lease covers: ${escapeText(actionPhrases(chosen, names).join("; "))}.`}
        </p>
        <button type="button" class="plain" disabled={chosen.length === 0} onClick={() => onChange([])}>
          Clear
        </button>
      </div>
    </>
  );
}
