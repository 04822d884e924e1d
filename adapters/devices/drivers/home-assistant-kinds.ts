// For each device kind: the Home Assistant service that performs a move, and what an entity's state means.

import type { JsonObject } from "../../../core/base/json.ts";
import type { DeviceOn } from "../../../core/config/devices.ts";
import { convertDifference, convertTemperature, type TemperatureUnit } from "../../../core/devices/temperature.ts";
import type { Entity, Hub } from "../connections/home-assistant.ts";
import { type Move, NotMoved, type Status } from "../driver.ts";
import { numberOrNothing } from "./payload.ts";
import { coverAt, lightAt } from "./status.ts";

type Config = DeviceOn<"home_assistant">;
type Units = Pick<Hub, "temperatureUnit">;

const LOCK_STATES = new Map(
  Object.entries({ locked: "locked", unlocked: "unlocked", open: "unlatched", jammed: "jammed" }),
);
/** The classes of cover that someone could get in through. Such a cover is closed only if Home Assistant says so. */
const ENTRANCES: unknown[] = ["door", "garage", "gate", "window"];
/** The bit `TARGET_TEMPERATURE` of a thermostat's `supported_features`. */
const TAKES_ONE_TEMPERATURE = 1;

/** Entities name their unit since Home Assistant 2026.11. Before that, only Home Assistant's settings did. */
function unitOf(entity: Entity | undefined, hub: Units): TemperatureUnit {
  const unit = entity?.attributes.temperature_unit;
  return unit === "°C" || unit === "°F" ? unit : hub.temperatureUnit();
}

/** Returns the service call that performs a move. Throws `NotMoved` if the entity, as last heard, would refuse it. */
export function serviceFor(
  config: Config,
  { verb, args }: Move,
  entity: Entity | undefined,
  hub: Units,
): { service: string; data: JsonObject } {
  switch (config.kind) {
    case "lock":
      return { service: `lock.${verb === "unlatch" ? "open" : verb}`, data: {} };
    case "relay":
      return { service: `${config.entity.split(".")[0]}.turn_${verb}`, data: {} };
    case "cover":
      if (verb !== "set") return { service: `cover.${verb}_cover`, data: {} };
      return { service: "cover.set_cover_position", data: { position: Math.round(Number(args.position)) } };
    case "light":
      if (args.brightness === undefined) return { service: `light.turn_${verb}`, data: {} };
      if (String(entity?.attributes.supported_color_modes) === "onoff")
        throw new NotMoved(`${config.entity} cannot be dimmed. Send on without a brightness`);
      return { service: "light.turn_on", data: { brightness_pct: args.brightness } };
    case "climate": {
      const unit = unitOf(entity, hub);
      const temperature = convertTemperature(Number(args.temperature), config.unit, unit);
      if (entity) checkTemperature(entity, temperature, unit);
      return { service: "climate.set_temperature", data: { temperature } };
    }
    case "generic": {
      const { service = "", data } = config.verbs.get(verb) ?? {};
      return { service, data: { ...args, ...data } };
    }
  }
}

/** Home Assistant makes these checks too, but its refusal does not show that nothing was changed. */
function checkTemperature({ entity_id, attributes }: Entity, temperature: number, unit: TemperatureUnit): void {
  const { min_temp: min, max_temp: max, supported_features: features } = attributes;
  if (typeof features === "number" && (features & TAKES_ONE_TEMPERATURE) === 0)
    throw new NotMoved(`${entity_id} does not take a single temperature. Use kind: generic to give it a range`);
  if (typeof min === "number" && typeof max === "number" && (temperature < min || temperature > max))
    throw new NotMoved(`${entity_id} can be set only from ${min} to ${max} ${unit}, not to ${temperature}`);
}

/** Says what an entity's state means, or returns undefined if it has no meaning yet, as while a lock is turning. */
export function statusOf(config: Config, entity: Entity, before: Entity | undefined, hub: Units): Status | undefined {
  const { state, attributes } = entity;
  const isOnOrOff = state === "on" || state === "off";
  switch (config.kind) {
    case "lock": {
      const ourState = LOCK_STATES.get(state);
      return ourState === undefined ? undefined : { state: ourState };
    }
    case "relay":
      return isOnOrOff ? { state } : undefined;
    case "cover":
      return coverStatus(entity, before);
    case "light": {
      const level = numberOrNothing(attributes.brightness);
      return isOnOrOff ? lightAt(state, level && Math.round((level / 255) * 100)) : undefined;
    }
    case "climate":
      return climateStatus(entity, unitOf(entity, hub), config.unit);
    case "generic":
      return { state, attributes };
  }
}

const isTravelling = (entity: Entity | undefined) => entity?.state === "opening" || entity?.state === "closing";

function coverStatus(entity: Entity, before: Entity | undefined): Status | undefined {
  if (!isTravelling(entity) && entity.state !== "open" && entity.state !== "closed") return undefined;
  // Some covers stay `open` while they travel. So `open` means a standstill only after `opening` or `closing`.
  const isMoving = isTravelling(entity) || (isTravelling(before) ? false : undefined);
  const state = entity.state === "closed" ? "closed" : "open";
  const position = numberOrNothing(entity.attributes.current_position);
  if (position === undefined) return { state, values: {}, isMoving };
  const byPosition = coverAt(position, isMoving);
  return state === "closed" || ENTRANCES.includes(entity.attributes.device_class)
    ? { ...byPosition, state }
    : byPosition;
}

function climateStatus({ state, attributes }: Entity, from: TemperatureUnit, to: TemperatureUnit): Status {
  const values = ["temperature", "current_temperature"].flatMap((name) => {
    const degrees = numberOrNothing(attributes[name]);
    return degrees === undefined ? [] : [[name, convertTemperature(degrees, from, to)]];
  });
  const step = numberOrNothing(attributes.target_temp_step);
  return {
    state: state === "off" || state === "unknown" ? state : "on",
    values: Object.fromEntries(values),
    step: step && convertDifference(step, from, to),
  };
}

/** Says whether an entity has changed in what a move would change, and not only in, say, the room's temperature. */
export function hasMoved({ kind }: Config, entity: Entity, before: Entity): boolean {
  const differs = (attribute: string) => entity.attributes[attribute] !== before.attributes[attribute];
  if (kind === "climate") return differs("temperature");
  if (kind === "generic" || entity.state !== before.state) return true;
  return (kind === "cover" && differs("current_position")) || (kind === "light" && differs("brightness"));
}
