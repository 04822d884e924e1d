import type { Seconds } from "../../../core/base/time.ts";
import type { DeviceOn } from "../../../core/config/devices.ts";
import type { SensorOn } from "../../../core/config/sensors.ts";
import type { MqttBroker } from "../connections/mqtt.ts";
import { type Driver, type OnReport, UNKNOWN } from "../driver.ts";
import type { Feed } from "../sensor.ts";
import { feedAvailability, whileAvailable } from "./availability.ts";
import { meaningOf, ON_OFF } from "./payload.ts";
import { availabilityTopicsOf, createRepeatFilter, listenToDevice, MAX_REFRESHES } from "./zigbee2mqtt-bridge.ts";
import { translatedZigbeeDevice } from "./zigbee2mqtt-translated.ts";

// These are values of `lock_state`. The field `state` is not used, because it reads UNLOCK for a bolt that is half thrown.
const LOCK_STATES = { locked: "locked", unlocked: "unlocked", not_fully_locked: "jammed" };
/** Zigbee counts `on_time` in tenths of a second, in 16 bits. The bridge drops a command that asks for more. */
const MAX_ON_TIME: Seconds = 6553;
const MAY_REFUSE_ON_TIME = "some switches refuse a timed command; if this one never comes on, give it on_time: false";

/** Drives a device of any kind through Zigbee2MQTT. */
export function zigbeeDevice(
  id: string,
  config: DeviceOn<"zigbee2mqtt">,
  broker: MqttBroker,
  onReport: OnReport,
): Driver {
  return config.kind === "lock" || config.kind === "relay"
    ? lockOrRelay(id, config, broker, onReport)
    : translatedZigbeeDevice(id, config, broker, onReport);
}

/** Drives a lock or a switch. The bridge's echoes and repeats are reported as not live. */
function lockOrRelay(
  id: string,
  config: DeviceOn<"zigbee2mqtt"> & { kind: "lock" | "relay" },
  broker: MqttBroker,
  onReport: OnReport,
): Driver {
  const base = broker.config.zigbee2mqtt_topic;
  const topic = `${base}/${config.name}`;
  const [commanded, reported] = config.kind === "lock" ? ["state", "lock_state"] : [config.property, config.property];
  const refresh = () => broker.say(`${topic}/get`, JSON.stringify({ [commanded]: "" }));
  const report = whileAvailable(broker, availabilityTopicsOf(base, config.name), onReport, refresh);
  const compare = createRepeatFilter();
  let awaitedEcho: string | undefined;
  let refreshesLeft = 0;
  let wasTimed = false;

  broker.alertIfRetained(`${topic}/set`, id);
  broker.alertIfRetained(`${topic}/set/+`, id);

  const bridge = listenToDevice(broker, config.name, reported, {
    onUnusable: () => report(UNKNOWN),
    onMessage(message) {
      const { value, live: isNew } = message;
      if (value === undefined) return;
      if (value === null) return report(UNKNOWN);
      const state = meaningOf(config.kind === "lock" ? LOCK_STATES : ON_OFF, value);
      const { isRepeat } = compare(message, [reported]);
      const isEcho = isNew && state === awaitedEcho;
      const live = isNew && !isRepeat && !isEcho;
      if (isEcho) awaitedEcho = undefined;
      report({ state, live });
      if (live) refreshesLeft = 0;
      else if (refreshesLeft-- > 0) refresh();
    },
  });

  /** Whether a switch honours `on_time` depends on its firmware, so the adapter times the switch as well. */
  function onTimeFor(offAfter: Seconds | undefined): Seconds | undefined {
    const isWanted = config.kind === "relay" && config.on_time !== false;
    return isWanted && offAfter && offAfter <= MAX_ON_TIME ? Math.ceil(offAfter) : undefined;
  }

  return {
    refresh,
    explainSilence: (isEverHeard) => bridge.wrongSetting ?? (isEverHeard && wasTimed ? MAY_REFUSE_ON_TIME : undefined),
    async write(move) {
      const on_time = onTimeFor(move.offAfter);
      await broker.command(move, [`${topic}/set`, JSON.stringify({ [commanded]: move.verb.toUpperCase(), on_time })]);
      wasTimed = on_time !== undefined;
      // The bridge does not echo a timed command. For many Tuya models it ignores `on_time`, and so echoes as usual.
      const echoes = config.kind === "relay" && bridge.isOptimistic && (!wasTimed || bridge.isTuya);
      awaitedEcho = echoes ? move.verb : undefined;
      refreshesLeft = MAX_REFRESHES;
    },
  };
}

/** Feeds a sensor from one property of a Zigbee2MQTT device. */
export function zigbeeSensor({ name, property }: SensorOn<"zigbee2mqtt">, broker: MqttBroker, feed: Feed): void {
  feedAvailability(broker, availabilityTopicsOf(broker.config.zigbee2mqtt_topic, name), feed);
  listenToDevice(broker, name, property, {
    onUnusable: () => feed.heard(null, false),
    onMessage({ value, live, mayBeReplay }) {
      const reading = property === "action" ? value || undefined : value;
      // An action is never cached, so it is never replayed.
      const isPress = property === "action" && reading !== undefined;
      feed.heard(reading, live && (isPress || !mayBeReplay));
    },
  });
}
