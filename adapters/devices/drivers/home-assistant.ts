import { readPath } from "../../../core/base/json.ts";
import type { DeviceOn } from "../../../core/config/devices.ts";
import { isButton, type SensorOn } from "../../../core/config/sensors.ts";
import type { Entity, Hub } from "../connections/home-assistant.ts";
import { type Driver, type OnReport, offline, UNKNOWN } from "../driver.ts";
import type { Feed } from "../sensor.ts";
import { hasMoved, serviceFor, statusOf } from "./home-assistant-kinds.ts";

const PRESS_WITHIN_MS = 5000;

/** Drives a device by calling Home Assistant's services, and reports the state of its entity. */
export function homeAssistantDevice(config: DeviceOn<"home_assistant">, hub: Hub, onReport: OnReport): Driver {
  const { entity: id } = config;
  /** The entity as it was in the last message. It is undefined while the entity is out of reach. */
  let previous: Entity | undefined;
  let isCallUnanswered = false;

  function report(entity: Entity, live: boolean, secondHand = false): void {
    const status = statusOf(config, entity, previous, hub);
    previous = entity;
    // An assumed state is Home Assistant repeating the last command, and not a report from the device.
    const isFromDevice = live && entity.attributes.assumed_state !== true;
    // A lock that is turning is unknown. Some locks say "unlocking" for good.
    onReport(status ? { ...status, secondHand, live: isFromDevice } : UNKNOWN);
  }

  hub.watch(id, (entity, isEvent) => {
    if ("trouble" in entity) {
      previous = undefined;
      return onReport(offline(entity.trouble));
    }
    report(entity, isEvent && previous !== undefined && hasMoved(config, entity, previous));
  });

  return {
    async write(move) {
      const { service, data } = serviceFor(config, move, previous, hub);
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
