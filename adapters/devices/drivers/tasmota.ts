import { type Json, readPath } from "../../../core/base/json.ts";
import type { Seconds } from "../../../core/base/time.ts";
import type { DeviceOn } from "../../../core/config/devices.ts";
import type { MqttBroker } from "../connections/mqtt.ts";
import { type Driver, type OnReport, UNKNOWN } from "../driver.ts";
import { whileAvailable } from "./availability.ts";
import { meaningOf, ON_OFF, objectIn } from "./payload.ts";

const LONGEST_PULSE: Seconds = 64_800;
/** Older firmware has eight pulse timers, and ignores PulseTime for any later relay. */
const SURE_TIMERS = 8;

/**
 * Returns the shortest PulseTime that lasts at least this long. Up to 111 counts tenths of a second, and from there
 * seconds plus 100. 0 is no timer, as for a time that is too long to count.
 */
function pulseTime(seconds: Seconds | undefined): number {
  if (seconds === undefined || seconds > LONGEST_PULSE) return 0;
  const tenths = Math.max(1, Math.ceil(Math.round(seconds * 1000) / 100));
  return tenths <= 111 ? tenths : Math.ceil(tenths / 10) + 100;
}

const lengthOf = (pulseTimeValue: number): Seconds =>
  pulseTimeValue <= 111 ? pulseTimeValue / 10 : pulseTimeValue - 100;

/** Drives one relay of a Tasmota device over MQTT. Tasmota's own timer, PulseTime, ends a pulse. */
export function tasmotaRelay(id: string, config: DeviceOn<"tasmota">, broker: MqttBroker, onReport: OnReport): Driver {
  const { topic, full_topic, relay, max_on, pulse_for } = config;
  const topicOf = (prefix: string, leaf: string) =>
    `${full_topic.replace(/%prefix%|%topic%/g, (token) => (token === "%topic%" ? topic : prefix)).replace(/\/$/, "")}/${leaf}`;
  const timerTopic = topicOf("cmnd", `PulseTime${relay ?? 1}`);
  const restingTimer = pulseTime(max_on ?? pulse_for);
  // A lone relay answers as POWER, unless SetOption26 is on.
  const names = (relay ?? 1) === 1 ? ["POWER", "POWER1"] : [`POWER${relay}`];

  // Ask with Status. On older firmware, an empty Power command cancels a running pulse and leaves the relay on.
  const refresh = () => broker.say(topicOf("cmnd", "Status"), "11");
  const report = whileAvailable(
    broker,
    [{ topic: topicOf("tele", "LWT"), online: "Online", offline: "Offline" }],
    onReport,
    refresh,
  );
  let timer = restingTimer;
  let wasOn = false;

  function hear(said: Json, live: boolean): void {
    const state = meaningOf(ON_OFF, said);
    // PulseTime persists. Set it back after a pulse, or it would cut short the next press of the relay's own button.
    if (live && wasOn && state === "off" && timer !== restingTimer) {
      timer = restingTimer;
      broker.say(timerTopic, String(timer));
    }
    wasOn = state === "on";
    report({ state, live });
  }

  /** Hears the relay's state in a JSON payload. A full status always has it, and the result of another command does not. */
  function hearFields(fields: Json | undefined, live: boolean, isFullStatus: boolean): void {
    const said = names.map((name) => readPath(fields, [name])).find((value) => value !== undefined);
    if (said !== undefined) hear(said, live);
    else if (isFullStatus) throw new Error(`it has no ${names.join(" or ")}`);
  }

  const listen = (topic: string, listener: (text: string, live: boolean) => void) =>
    broker.listen(topic, listener, () => report(UNKNOWN));

  broker.alertIfRetained(topicOf("cmnd", "+"), id);
  for (const name of names) {
    // With SetOption4, a command's JSON result comes here and not to RESULT.
    listen(topicOf("stat", name), (text, live) =>
      text.startsWith("{") ? hearFields(objectIn(text), live, false) : hear(text, live),
    );
  }
  listen(topicOf("stat", "RESULT"), (text, live) => hearFields(objectIn(text), live, false));
  listen(topicOf("tele", "STATE"), (text, live) => hearFields(objectIn(text), live, true));
  listen(topicOf("stat", "STATUS11"), (text, live) => hearFields(objectIn(text).StatusSTS, live, true));

  return {
    canTime: (seconds) => (relay ?? 1) <= SURE_TIMERS && Math.abs(lengthOf(pulseTime(seconds)) - seconds) < 0.05,
    refresh,
    async write(move) {
      const power = topicOf("cmnd", `POWER${relay ?? ""}`);
      if (move.verb === "off") return broker.command(move, [power, "OFF"]);
      await broker.command(move, [timerTopic, String(pulseTime(move.offAfter))], [power, "ON"]);
      timer = pulseTime(move.offAfter);
      // Setting PulseTime restarts the timer, so an OFF from before this write must not make us set it back.
      wasOn = false;
    },
  };
}
