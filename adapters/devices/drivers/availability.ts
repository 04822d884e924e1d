import { unknownNameMessage } from "../../../core/base/text.ts";
import type { MqttBroker } from "../connections/mqtt.ts";
import { type OnReport, offline, type Report } from "../driver.ts";
import type { Feed } from "../sensor.ts";

/** A topic on which a device or its bridge says whether it is online. It counts as online until it says otherwise. */
export interface AvailabilityTopic {
  topic: string;
  online: string;
  offline: string;
  /** Takes the word out of a payload that holds more. */
  read?(text: string): string;
}

/**
 * Calls `onChange` with the reason when a device becomes unreachable, and with undefined when it is reachable again.
 */
function watchAvailability(
  broker: MqttBroker,
  sources: AvailabilityTopic[],
  onChange: (trouble: string | undefined) => void,
): void {
  const absences = new Map<AvailabilityTopic, string>();
  let brokerTrouble: string | undefined = "the MQTT broker is not connected";
  let announced: string | undefined = brokerTrouble;

  function announce(): void {
    const [trouble] = [brokerTrouble, ...absences.values()].filter(Boolean);
    if (trouble === announced) return;
    announced = trouble;
    onChange(trouble);
  }

  for (const source of sources) {
    broker.listen(source.topic, (text) => {
      const word = source.read?.(text) ?? text;
      if (word === source.offline) absences.set(source, `${source.topic} says ${word}`);
      else if (word === source.online || word === "") absences.delete(source);
      else throw new Error(unknownNameMessage("payload", word, [source.online, source.offline]));
      announce();
    });
  }
  broker.watch((trouble) => {
    brokerTrouble = trouble;
    if (trouble) absences.clear();
    announce();
  });
}

/**
 * Reports a device as offline while it is unreachable. Returns the function through which its driver should report,
 * which holds reports back until the device returns.
 */
export function whileAvailable(
  broker: MqttBroker,
  sources: AvailabilityTopic[],
  onReport: OnReport,
  onReturn = () => {},
): OnReport {
  let heldBack: Report | undefined;
  let door: Report["door"];
  let isAvailable = false;

  watchAvailability(broker, sources, (trouble) => {
    isAvailable = !trouble;
    onReport(trouble ? offline(trouble) : { state: "unknown", door, ...heldBack, live: false });
    heldBack = undefined;
    if (isAvailable) onReturn();
  });

  return (report) => {
    ({ door } = report);
    if (isAvailable) onReport(report);
    else heldBack = report;
  };
}

/** Tells a sensor's feed when the sensor becomes unreachable, and when it is back. */
export function feedAvailability(broker: MqttBroker, sources: AvailabilityTopic[], feed: Feed): void {
  let before: string | undefined;
  watchAvailability(broker, sources, (trouble) => {
    // A reading that arrived while the device was offline cannot be trusted either, so it is dropped on the device's return.
    const lost = trouble ?? (sources.some(({ topic }) => before?.startsWith(topic)) ? before : undefined);
    if (lost) feed.lost(lost);
    if (!trouble) feed.found();
    before = trouble;
  });
}
