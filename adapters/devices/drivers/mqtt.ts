import { type Json, readPath } from "../../../core/base/json.ts";
import { unknownNameMessage } from "../../../core/base/text.ts";
import type { DeviceOn } from "../../../core/config/devices.ts";
import type { SensorOn } from "../../../core/config/sensors.ts";
import { matchOf } from "../../../core/devices/readings.ts";
import type { MqttBroker } from "../connections/mqtt.ts";
import { type Driver, type OnReport, UNKNOWN } from "../driver.ts";
import type { Feed } from "../sensor.ts";
import { feedAvailability, whileAvailable } from "./availability.ts";
import { meaningOf, objectIn } from "./payload.ts";

/** What ESPHome and other firmware publish while a bolt is moving. */
const TURNING = /^(locking|unlocking|opening|unlatching)$/i;

/**
 * Returns the whole payload or, with `property`, one field of its JSON. An empty payload gives null.
 * A missing field throws, because firmware such as Tasmota leaves out a probe that has failed.
 * On a topic that `isShared` with other kinds of message, a missing field gives undefined.
 */
function valueIn(text: string, property: string | undefined, isShared = false): Json | undefined {
  if (text.trim() === "") return null;
  if (property === undefined) return text.trim();
  const fields = objectIn(text);
  const value = readPath(fields, property.split("."));
  if (value === undefined && !isShared) throw new Error(unknownNameMessage("property", property, Object.keys(fields)));
  return value;
}

/** Drives any MQTT device, by the topics and payloads that its config gives. */
export function mqttDevice(id: string, config: DeviceOn<"mqtt">, broker: MqttBroker, onReport: OnReport): Driver {
  const { command_topic, state_topic, property, availability, query } = config;
  const states = Object.fromEntries(Object.entries(config.states).map(([state, payload]) => [payload, state]));
  const commands = config.commands as Record<string, string>;
  const refresh = () => query && broker.say(query.topic, query.payload);
  const report = whileAvailable(broker, availability ? [availability] : [], onReport, refresh);

  function hear(text: string, live: boolean): void {
    const said = valueIn(text, property) ?? null;
    const word = matchOf(Object.keys(states), said);
    if (word === undefined && (said === null || (typeof said === "string" && TURNING.test(said)))) report(UNKNOWN);
    else report({ state: meaningOf(states, word ?? said), live });
  }

  broker.alertIfRetained(command_topic, id);
  broker.listen(state_topic, hear, () => report(UNKNOWN));

  return {
    refresh,
    write: (move) => broker.command(move, [command_topic, meaningOf(commands, move.verb)]),
  };
}

/** Feeds a sensor from any MQTT topic. */
export function mqttSensor(config: SensorOn<"mqtt">, broker: MqttBroker, feed: Feed): void {
  const { state_topic, property, availability, false_when } = config;
  feedAvailability(broker, availability ? [availability] : [], feed);
  broker.listen(
    state_topic,
    (text, live) => {
      const reading = valueIn(text, property, false_when !== undefined);
      if (reading !== undefined) feed.heard(reading, live);
    },
    () => feed.heard(null, false),
  );
}
