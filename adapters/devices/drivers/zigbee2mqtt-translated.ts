// Drives a cover, a light, a thermostat or a generic device through Zigbee2MQTT.
//
// The bridge echoes a command: it stores the requested values as if the device had reported them. Every later message
// then repeats those values until the device corrects them. This file keeps such values from being taken as reports.

import type { MqttBroker } from "../connections/mqtt.ts";
import { type Driver, type OnReport, type Status, UNKNOWN } from "../driver.ts";
import { whileAvailable } from "./availability.ts";
import {
  availabilityTopicsOf,
  createRepeatFilter,
  listenToDevice,
  MAX_REFRESHES,
  type Message,
} from "./zigbee2mqtt-bridge.ts";
import { type TranslatedConfig, zigbeeTranslator } from "./zigbee2mqtt-kinds.ts";
import type { EchoTest } from "./zigbee2mqtt-translator.ts";

/**
 * A message that agrees with an echo counts only if no correction follows within this time. One answer can be several
 * messages: a light reports its state and its brightness apart, and so does a Tuya cover with its position.
 */
const CORRECTION_MS = 300;
const MAY_BE_NO_ECHO =
  "its only answer looked like Zigbee2MQTT's echo of the command; if it did move, give it optimistic: false in Zigbee2MQTT";

/** Starts the driver. Echoes are not reported at all, and the bridge's repeats are reported as not live. */
export function translatedZigbeeDevice(
  id: string,
  config: TranslatedConfig,
  broker: MqttBroker,
  onReport: OnReport,
): Driver {
  const base = broker.config.zigbee2mqtt_topic;
  const topic = `${base}/${config.name}`;
  const report = whileAvailable(broker, availabilityTopicsOf(base, config.name), onReport, refresh);
  const bridge = listenToDevice(broker, config.name, config.kind === "light" ? config.property : undefined, {
    onMessage,
    onUnusable() {
      dropPending();
      report(UNKNOWN);
    },
  });
  const translator = zigbeeTranslator(config, bridge);
  const compare = createRepeatFilter();
  /** The fields whose values, in the bridge's memory, come from an echo. */
  const echoedFields = new Set<string>();
  let awaitedEchoes: EchoTest[] = [];
  /** The timer of a report that waits in case a correction follows. */
  let pending: NodeJS.Timeout | undefined;
  let refreshesLeft = 0;

  broker.alertIfRetained(`${topic}/set`, id);
  broker.alertIfRetained(`${topic}/set/+`, id);

  function refresh(): void {
    broker.say(`${topic}/get`, JSON.stringify(Object.fromEntries(translator.query().map((field) => [field, ""]))));
  }

  function dropPending(): void {
    clearTimeout(pending);
  }

  function onMessage(message: Message): void {
    const { fields } = message;
    const movedFields = translator.movedFields(fields);
    const { changed, isRepeat } = compare(message, movedFields);
    const stillAwaited = awaitedEchoes.filter((isEcho) => !(message.live && isEcho(fields, changed)));
    if (stillAwaited.length < awaitedEchoes.length) {
      awaitedEchoes = stillAwaited;
      for (const field of changed) if (movedFields.includes(field)) echoedFields.add(field);
      dropPending();
      refresh();
      return;
    }

    for (const field of changed) echoedFields.delete(field);
    const status = translator.read(fields, changed);
    if (!status) return;
    if (message.live && !isRepeat) onLiveMessage(status);
    else {
      if (echoedFields.size === 0) report({ ...status, live: false });
      if (refreshesLeft-- > 0) refresh();
    }
  }

  function onLiveMessage(status: Status): void {
    function accept(): void {
      echoedFields.clear();
      report({ ...status, live: true });
    }

    refreshesLeft = 0;
    dropPending();
    if (echoedFields.size === 0) accept();
    else pending = setTimeout(accept, CORRECTION_MS);
  }

  return {
    refresh,
    explainSilence: () => bridge.wrongSetting ?? (echoedFields.size > 0 ? MAY_BE_NO_ECHO : undefined),
    stop: dropPending,

    async write(move) {
      const { payload, isEcho } = translator.command(move);
      await broker.command(move, [`${topic}/set`, JSON.stringify(payload)]);
      // A message from before the write must not confirm it.
      dropPending();
      // After a quick `stop`, the echo of the command before may still be on its way.
      awaitedEchoes = bridge.isOptimistic ? [...awaitedEchoes.slice(-1), isEcho] : [];
      refreshesLeft = MAX_REFRESHES;
    },
  };
}
