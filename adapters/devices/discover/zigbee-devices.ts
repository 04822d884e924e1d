// Works out which kind of device one of Zigbee2MQTT's exposes describes.
import type { JsonObject } from "../../../core/base/json.ts";
import { ADD_AS_GENERIC } from "./listed.ts";
import { type Expose, type Feature, isPublished, isSettable } from "./zigbee-exposes.ts";

/** The device's kind with its own keys, or why it cannot be driven. Undefined if the expose is no device at all. */
type Outcome = JsonObject | string | undefined;

const CANNOT_CONFIRM = "does not report what it is set to, so no command could be confirmed";

/** The switch that works the load. Thermostats also have switches for settings, such as `window_detection`. */
const LOAD = /^(fan_)?state(_|$)/;

/** The setpoints in the order of preference. A thermostat's driver finds the first two by itself. */
const SETPOINTS = ["occupied_heating_setpoint", "current_heating_setpoint", "occupied_cooling_setpoint"];
export const isUsualSetpoint = (property: unknown) => SETPOINTS.slice(0, 2).some((name) => name === property);

export function deviceOf(expose: Expose): Outcome {
  const feature = (name: string) => expose.features.find((candidate) => candidate.name === name);
  switch (expose.type) {
    case "lock":
      return lockOf(feature("state"), feature("lock_state"));
    case "light":
      return switched("light", feature("state"));
    case "switch":
      return LOAD.test(feature("state")?.property ?? "") ? switched("relay", feature("state")) : undefined;
    case "fan":
      return switched("relay", feature("state"));
    case "cover":
      return coverOf(feature("state"));
    case "climate":
      return climateOf(SETPOINTS.map(feature).find(Boolean));
    default:
      return otherDeviceOf(expose);
  }
}

function lockOf(state: Feature | undefined, bolt: Feature | undefined): Outcome {
  // Older releases describe the child lock of a plug or a thermostat as a lock.
  if (state?.property?.startsWith("child_lock")) return undefined;
  if (bolt?.property === "lock_state") return { kind: "lock" };
  return "its lock does not report lock_state, so a jammed bolt would look like an open one";
}

const addressOf = ({ property = "state" }: Feature): JsonObject => (property === "state" ? {} : { property });

function switched(kind: string, state: Feature | undefined): Outcome {
  if (!state || !isSettable(state) || (state.value_on ?? "ON") !== "ON") {
    return `it is not switched with ON and OFF. ${ADD_AS_GENERIC}`;
  }
  return isPublished(state) ? { kind, ...addressOf(state) } : `its switch ${CANNOT_CONFIRM}`;
}

function coverOf(state: Feature | undefined): Outcome {
  if (!state || !isSettable(state)) return `its cover does not take OPEN and CLOSE. ${ADD_AS_GENERIC}`;
  return { kind: "cover", ...addressOf(state) };
}

function climateOf(setpoint: Feature | undefined): Outcome {
  if (!setpoint?.property || !isSettable(setpoint)) return "its thermostat has no temperature that can be set";
  if (!isPublished(setpoint)) return `its thermostat ${CANNOT_CONFIRM}`;
  const { property, value_min: min, value_max: max } = setpoint;
  return {
    kind: "climate",
    ...(!isUsualSetpoint(property) && { property }),
    ...(min !== undefined && max !== undefined && { min, max }),
  };
}

/** Some valves, sirens and garage doors have no type of their own, and only a property that can be set. */
function otherDeviceOf(expose: Expose): Outcome {
  const { type, name, category, access } = expose;
  if (category === "config") return undefined;
  if (name === "warning") return `Skillguard has no kind for its siren. ${ADD_AS_GENERIC}`;
  if (type !== "binary" || access === undefined || !isSettable(expose)) return undefined;
  if (name === "state") return switched("relay", expose);
  if (name === "alarm" || name === "trigger") return `Skillguard has no kind for its ${name}. ${ADD_AS_GENERIC}`;
  return undefined;
}
