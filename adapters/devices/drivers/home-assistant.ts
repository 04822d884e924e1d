import { type JsonObject, readPath } from "../../../core/base/json.ts";
import type { DeviceOn } from "../../../core/config/devices.ts";
import { isButton, type SensorOn } from "../../../core/config/sensors.ts";
import type { Entity, Hub } from "../connections/home-assistant.ts";
import { type Driver, type Move, type OnReport, offline, UNKNOWN } from "../driver.ts";
import type { Feed } from "../sensor.ts";

type Config = DeviceOn<"home_assistant">;

/** By device kind: our name for each state of an entity. A generic device keeps Home Assistant's names. */
const STATES = new Map([
  ["lock", new Map(Object.entries({ locked: "locked", unlocked: "unlocked", open: "unlatched", jammed: "jammed" }))],
  ["relay", new Map(Object.entries({ on: "on", off: "off" }))],
]);
const PRESS_WITHIN_MS = 5000;

function serviceFor(config: Config, { verb, args }: Move): { service: string; data: JsonObject } {
  switch (config.kind) {
    case "lock":
      return { service: `lock.${verb === "unlatch" ? "open" : verb}`, data: {} };
    case "relay":
      return { service: `${config.entity.split(".")[0]}.turn_${verb}`, data: {} };
    case "generic": {
      const { service = "", data } = config.verbs.get(verb) ?? {};
      return { service, data: { ...args, ...data } };
    }
  }
}

/** Drives a device by calling Home Assistant's services, and reports the state of its entity. */
export function homeAssistantDevice(config: Config, hub: Hub, onReport: OnReport): Driver {
  const { kind, entity: id } = config;
  /** The entity's state in the last message. It is undefined while the entity is out of reach. */
  let previous: string | undefined;
  let isCallUnanswered = false;

  function report({ state, attributes }: Entity, live: boolean, secondHand = false): void {
    previous = state;
    const ourState = kind === "generic" ? state : STATES.get(kind)?.get(state);
    // An assumed state is Home Assistant repeating the last command, and not a report from the device.
    const isFromDevice = live && attributes.assumed_state !== true;
    // A lock that is turning is unknown. Some locks say "unlocking" for good.
    onReport(ourState === undefined ? UNKNOWN : { state: ourState, attributes, secondHand, live: isFromDevice });
  }

  hub.watch(id, (entity, isEvent) => {
    if ("trouble" in entity) {
      previous = undefined;
      return onReport(offline(entity.trouble));
    }
    const isChange = kind === "generic" || entity.state !== previous;
    report(entity, isEvent && previous !== undefined && isChange);
  });

  return {
    async write(move) {
      const { service, data } = serviceFor(config, move);
      isCallUnanswered = true;
      await hub.call(move, service, id, data);
      isCallUnanswered = false;
    },

    /** Once a call has run, Home Assistant has polled any device that does not report by itself. */
    async refresh() {
      const live = !isCallUnanswered;
      const entity = (await hub.states()).find(({ entity_id }) => entity_id === id);
      if (entity && entity.state !== "unavailable") report(entity, live && !isCallUnanswered, true);
    },
  };
}

/**
 * Tells a new press from a restored one. A button's state is the time of its last press, and is restored after an
 * outage.
 */
function wasJustPressed({ state, last_changed = "" }: Entity): boolean {
  return Math.abs(Date.parse(state) - Date.parse(last_changed)) < PRESS_WITHIN_MS;
}

/** Feeds a sensor from an entity's state, or from one of its attributes. */
export function homeAssistantSensor(config: SensorOn<"home_assistant">, hub: Hub, feed: Feed): void {
  let lastPress: string | undefined;

  hub.watch(config.entity, (entity, isEvent) => {
    if ("trouble" in entity) return feed.lost(entity.trouble);
    const { state, attributes } = entity;
    if (state === "unknown" && !isButton(config)) return feed.lost(`${config.entity} is unknown in Home Assistant`);

    if (isButton(config)) {
      const isPress = isEvent && state !== lastPress && wasJustPressed(entity);
      lastPress = state;
      feed.heard(isPress ? (attributes.event_type ?? "press") : undefined, isEvent);
    } else feed.heard(config.attribute ? (readPath(attributes, [config.attribute]) ?? null) : state, isEvent);
    // This follows the reading. Otherwise the reading from before an outage would count again for a moment.
    feed.found();
  });
}
