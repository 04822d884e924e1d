import type { DeviceOn } from "../../../core/config/devices.ts";
import type { SensorOn } from "../../../core/config/sensors.ts";
import type { MqttBroker } from "../connections/mqtt.ts";
import type { Driver, OnReport, Report } from "../driver.ts";
import type { Feed } from "../sensor.ts";
import { type AvailabilityTopic, feedAvailability, whileAvailable } from "./availability.ts";
import { meaningOf } from "./payload.ts";

// The two tables differ: action 1 unlocks, and state 1 is locked. In states 2, 4 and 7 the motor is turning.
const ACTIONS = { unlock: "1", lock: "2", unlatch: "3" };
const STATES = {
  0: "unknown",
  1: "locked",
  2: "unknown",
  3: "unlocked",
  4: "unknown",
  5: "unlatched",
  6: "unlocked",
  7: "unknown",
  253: "unknown",
  254: "jammed",
  255: "unknown",
};

const availabilityTopicsOf = (id: string): AvailabilityTopic[] => [
  { topic: `nuki/${id}/connected`, online: "true", offline: "false" },
];

/** Reads the state of the door sensor. Returns undefined if the lock has none, or if it is switched off. */
function doorOf(text: string): Report["door"] {
  if (!/^\d{1,3}$/.test(text)) throw new Error("the payload is not a number");
  if (text === "2" || text === "3") return text === "2" ? "closed" : "open";
  return text === "0" || text === "1" ? undefined : "unknown";
}

/** Drives a Nuki lock through the lock's own MQTT API. */
export function nukiLock(device: string, { id }: DeviceOn<"nuki">, broker: MqttBroker, onReport: OnReport): Driver {
  const report = whileAvailable(broker, availabilityTopicsOf(id), onReport);
  let state = "unknown";
  /** The state from before our last write, until the lock reports another. It is restored if the lock refuses. */
  let beforeWrite: string | undefined;
  let door: Report["door"];

  function setState(said: string, live: boolean): void {
    state = said;
    beforeWrite = undefined;
    report({ state, live: live && state !== "unknown", door });
  }

  function setDoor(said: Report["door"]): void {
    door = said;
    report({ state, live: false, door });
  }

  for (const topic of ["lockAction", "lock", "unlock"]) broker.alertIfRetained(`nuki/${id}/${topic}`, device);

  broker.listen(
    `nuki/${id}/state`,
    (text, live) => setState(meaningOf(STATES, text), live),
    () => setState("unknown", false),
  );
  broker.listen(
    `nuki/${id}/doorsensorState`,
    (text) => setDoor(doorOf(text)),
    () => setDoor("unknown"),
  );
  broker.listen(`nuki/${id}/commandResponse`, (text, live) => {
    if (!/^\d{1,3}$/.test(text)) throw new Error("the payload is not a number");
    if (!live) return;
    if (text !== "0") {
      state = beforeWrite ?? state;
      report({ state, live: false, door, refusal: `it answered with error ${text}` });
    }
    beforeWrite = undefined;
  });

  return {
    explainSilence: (isEverHeard) =>
      isEverHeard && beforeWrite ? 'check that "Allow locking" is on in the Nuki app\'s MQTT settings' : undefined,
    // Not the topic `unlock`, which unlatches a door that has a knob.
    async write(move) {
      await broker.command(move, [`nuki/${id}/lockAction`, meaningOf(ACTIONS, move.verb)]);
      beforeWrite = state;
      state = "unknown";
    },
  };
}

/** Feeds a sensor from a Nuki lock's door sensor. The reading is true while the door is closed. */
export function nukiDoor({ id }: SensorOn<"nuki">, broker: MqttBroker, feed: Feed): void {
  feedAvailability(broker, availabilityTopicsOf(id), feed);
  broker.listen(
    `nuki/${id}/doorsensorState`,
    (text, live) => {
      const door = doorOf(text);
      feed.heard(door === "closed" || door === "open" ? door === "closed" : null, live);
    },
    () => feed.heard(null, false),
  );
}
