import type { DeviceOn } from "../../../core/config/devices.ts";
import { commandTopicsOf, stateTopicsOf } from "../../../core/config/mqtt-topics.ts";
import type { SensorOn } from "../../../core/config/sensors.ts";
import type { MqttBroker } from "../connections/mqtt.ts";
import { type Driver, type OnReport, UNKNOWN } from "../driver.ts";
import type { Feed } from "../sensor.ts";
import { feedAvailability, whileAvailable } from "./availability.ts";
import { mqttTranslator } from "./mqtt-kinds.ts";
import { valueIn } from "./payload.ts";

/** Drives any MQTT device, by the topics and payloads that its config gives. */
export function mqttDevice(id: string, config: DeviceOn<"mqtt">, broker: MqttBroker, onReport: OnReport): Driver {
  const { availability, query } = config;
  const translator = mqttTranslator(id, config);
  const refresh = () => query && broker.say(query.topic, query.payload);
  const report = whileAvailable(broker, availability ? [availability] : [], onReport, refresh);

  function hear(text: string, live: boolean, topic: string): void {
    const status = translator.read(topic, text);
    report(status ? { ...status, live } : UNKNOWN);
  }

  for (const topic of commandTopicsOf(config)) broker.alertIfRetained(topic, id);
  for (const topic of stateTopicsOf(config)) broker.listen(topic, hear, () => report(UNKNOWN));

  return { refresh, write: (move) => broker.command(move, ...translator.messagesFor(move)) };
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
