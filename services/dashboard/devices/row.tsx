// One device: its name and state, its everyday buttons, and a drawer with the rest.
import { useState } from "preact/hooks";
import { oneLine, title } from "../format.ts";
import { Icon } from "../icons.tsx";
import type { Home } from "../live.ts";
import { type Device, deviceName } from "../names.ts";
import { linkTo } from "../route.ts";
import { Level, VerbButton, VerbForm } from "./controls.tsx";
import { type Remote, useRemote } from "./remote.tsx";
import { iconOf, stateName, toneOf } from "./state.ts";
import { Thermostat } from "./thermostat.tsx";

interface Layout {
  /** The verbs beside the name. */
  everyday: string[];
  /** The verb and the argument that get a slider in the drawer. */
  level?: [verb: string, name: string];
}

const LAYOUTS = new Map<string, Layout>([
  ["lock", { everyday: ["lock", "unlock"] }],
  ["relay", { everyday: ["off", "on"] }],
  ["light", { everyday: ["off", "on"], level: ["on", "brightness"] }],
  ["cover", { everyday: ["close", "stop", "open"], level: ["set", "position"] }],
  ["climate", { everyday: [] }],
]);

/** Decides where each of a device's verbs goes. A verb that the owner cannot use gets no control. */
function layoutOf({ device, can, argumentsOf }: Remote) {
  const usable = device.verbs.filter(can);
  const oneTap = usable.filter((verb) => Object.values(argumentsOf(verb)).every(({ optional }) => optional));
  const { everyday: preferred, level } = LAYOUTS.get(device.kind) ?? { everyday: oneTap.slice(0, 2) };
  // Pulse takes the place of On for a relay that may only be pulsed.
  const everyday = preferred.map((verb) => (verb === "on" && !can(verb) ? "pulse" : verb)).filter(can);
  const hasArguments = (verb: string) => Object.keys(argumentsOf(verb)).length > 0;
  const others = device.kind === "climate" ? [] : usable.filter((verb) => verb !== level?.[0]);
  return {
    everyday,
    level: level && can(level[0]) ? level : undefined,
    forms: others.filter(hasArguments),
    buttons: others.filter((verb) => !hasArguments(verb) && !everyday.includes(verb)),
  };
}

/** Says why the owner cannot use some verbs, with each reason once. */
function Unusable({ device: { unusable = {} } }: { device: Device }) {
  const verbsFor = (reason: string) => Object.keys(unusable).filter((verb) => unusable[verb] === reason);
  return (
    <>
      {[...new Set(Object.values(unusable))].map((reason) => (
        <small key={reason}>
          <b>{verbsFor(reason).map(title).join(", ")}:</b> {oneLine(reason, 400)}
        </small>
      ))}
    </>
  );
}

const Summary = ({ device, name, hasDrawer }: { device: Device; name: string; hasDrawer?: boolean }) => (
  <>
    <span class="disc">
      <Icon name={iconOf(device)} />
    </span>
    <span>
      <strong>
        {name}
        {hasDrawer && <Icon name="chevron" />}
      </strong>
      <small>{stateName(device)}</small>
    </span>
  </>
);

function OwnersRow({ device, home }: { device: Device; home: Home }) {
  const remote = useRemote(device, home);
  const [isOpen, setOpen] = useState(false);

  const { everyday, level, forms, buttons } = layoutOf(remote);
  const isWorkable = device.verbs.some(remote.can);
  const buttonFor = (verb: string) => <VerbButton key={verb} remote={remote} verb={verb} />;
  return (
    <>
      <div class="line">
        <button type="button" class="summary" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <Summary device={device} name={remote.name} hasDrawer />
        </button>
        {everyday.length > 0 && <div class="segments">{everyday.map(buttonFor)}</div>}
      </div>
      {device.kind === "climate" && isWorkable && <Thermostat remote={remote} />}
      {!isWorkable && <Unusable device={device} />}
      {isOpen && (
        <div class="drawer stack">
          {level && <Level remote={remote} verb={level[0]} name={level[1]} />}
          {forms.map((verb) => (
            <VerbForm key={verb} remote={remote} verb={verb} />
          ))}
          {isWorkable && <Unusable device={device} />}
          <div class="controls">
            {buttons.map(buttonFor)}
            <a
              class="button plain"
              href={linkTo("history", { device: device.id })}
              aria-label={`Activity of ${remote.name}`}
            >
              Activity
            </a>
          </div>
        </div>
      )}
      {remote.failureList}
    </>
  );
}

export const DeviceRow = ({ device, home }: { device: Device; home: Home }) => (
  <li class={`device ${toneOf(device)}`}>
    {home.isOwner ? (
      <OwnersRow device={device} home={home} />
    ) : (
      <div class="summary">
        <Summary device={device} name={deviceName(home, device.id)} />
      </div>
    )}
  </li>
);
