import { unknownNameMessage } from "../../../core/base/text.ts";
import type { Broker } from "../connections/mqtt.ts";
import { type OnReport, offline, type Report } from "../driver.ts";
import type { Feed } from "../sensor.ts";

/** A topic on which a device or its bridge says whether it is there. Until it says otherwise, it is. */
export interface Sign {
  topic: string;
  online: string;
  offline: string;
  /** Takes the word out of a payload that holds more. */
  read?(text: string): string;
}

/** Calls back with the trouble whenever the way to a device breaks, and with none when it is whole again. */
function watchAvailability(broker: Broker, signs: Sign[], onChange: (trouble: string | undefined) => void): void {
  const absences = new Map<Sign, string>();
  let brokerTrouble: string | undefined = "the MQTT broker is not connected";
  let announced: string | undefined = brokerTrouble;

  function announce(): void {
    const [trouble] = [brokerTrouble, ...absences.values()].filter(Boolean);
    if (trouble === announced) return;
    announced = trouble;
    onChange(trouble);
  }

  for (const sign of signs) {
    broker.listen(sign.topic, (text) => {
      const word = sign.read?.(text) ?? text;
      if (word === sign.offline) absences.set(sign, `${sign.topic} says ${word}`);
      else if (word === sign.online || word === "") absences.delete(sign);
      else throw new Error(unknownNameMessage("payload", word, [sign.online, sign.offline]));
      announce();
    });
  }
  broker.watch((trouble) => {
    brokerTrouble = trouble;
    if (trouble) absences.clear();
    announce();
  });
}

/** Returns the way for a driver to report, which holds its reports back while the device is offline. */
export function whileAvailable(broker: Broker, signs: Sign[], tell: OnReport, onReturn = () => {}): OnReport {
  let heldBack: Report | undefined;
  let door: Report["door"];
  let isAvailable = false;

  watchAvailability(broker, signs, (trouble) => {
    isAvailable = !trouble;
    tell(trouble ? offline(trouble) : { state: "unknown", door, ...heldBack, live: false });
    heldBack = undefined;
    if (isAvailable) onReturn();
  });

  return (report) => {
    ({ door } = report);
    if (isAvailable) tell(report);
    else heldBack = report;
  };
}

export function feedAvailability(broker: Broker, signs: Sign[], feed: Feed): void {
  let before: string | undefined;
  watchAvailability(broker, signs, (trouble) => {
    // What was said for a device while it was away is no more to be built on than what it said before.
    const lost = trouble ?? (signs.some(({ topic }) => before?.startsWith(topic)) ? before : undefined);
    if (lost) feed.lost(lost);
    if (!trouble) feed.found();
    before = trouble;
  });
}
