// The translators for covers and lights on plain MQTT. Each has a state and may have a percentage beside it.

import type { Json } from "../../../core/base/json.ts";
import type { MqttPercentage } from "../../../core/config/mqtt-devices.ts";
import { fillPayload } from "../../../core/config/payload.ts";
import { matchOf } from "../../../core/devices/readings.ts";
import { NotMoved } from "../driver.ts";
import {
  commandFor,
  type MqttConfigOf,
  type MqttMessage,
  type MqttTranslator,
  statesByPayload,
} from "./mqtt-translator.ts";
import { meaningOf, valueIn } from "./payload.ts";
import { coverAt, fromPercent, lightAt, oriented, toPercent } from "./status.ts";

type Config = MqttConfigOf<"cover" | "light">;

/**
 * The state of a cover with no position that says `stopped`, by what it said before. After `closing`, it may have
 * stopped halfway, so its state is unknown.
 */
const STOPPED_AFTER = new Map<string | undefined, string>([
  ["opening", "open"],
  ["open", "open"],
  ["closed", "closed"],
]);

function percentageMessage(config: Config, percentage: MqttPercentage, name: string, percent: number): MqttMessage {
  const { command_topic = config.command_topic, payload, max } = percentage;
  return [command_topic, fillPayload(payload, { [name]: fromPercent(percent, max) })];
}

/** Finds the payload in a device's `states` that the device has said, in upper or lower case. */
function payloadMatching(config: Config, said: Json): string | undefined {
  const payloads = Object.values(config.states);
  const lowerCase = typeof said === "string" && said.toLowerCase();
  return matchOf(payloads, said) ?? payloads.find((payload) => payload.toLowerCase() === lowerCase);
}

/** Reads a state, a percentage or both from one message. The two may have a topic each, or share one. */
function readMessage(
  config: Config,
  percentage: MqttPercentage | undefined,
  topic: string,
  text: string,
): { state?: string; percent?: number } {
  const stateIn = (said: Json = null) =>
    said === null ? undefined : meaningOf(statesByPayload(config.states), payloadMatching(config, said) ?? said);
  if (!percentage || topic !== (percentage.state_topic ?? config.state_topic))
    return { state: stateIn(valueIn(text, config.property)) };

  const isShared = topic === config.state_topic;
  const level = valueIn(text, percentage.property, isShared) ?? null;
  const isOneField = isShared && percentage.property === config.property;
  if (isOneField && payloadMatching(config, level) !== undefined) return { state: stateIn(level) };

  const hasStateField = isShared && !isOneField && config.property !== undefined;
  return {
    state: hasStateField ? stateIn(valueIn(text, config.property, isShared)) : undefined,
    percent: level === null ? undefined : toPercent(level, percentage.max),
  };
}

const isTravelling = (state: string | undefined) => state === "opening" || state === "closing";

export function mqttCover(config: MqttConfigOf<"cover">): MqttTranslator {
  let position: number | undefined;
  /** The last state that the cover said, and the last that was not `stopped`. */
  let lastState: string | undefined;
  let beforeStopping: string | undefined;

  /** Some covers stay `open` while they travel. So `open` means a standstill only after `opening` or `closing`. */
  function isMovingAfter(state: string | undefined): boolean | undefined {
    if (isTravelling(state ?? lastState)) return true;
    return state === "stopped" || isTravelling(lastState) ? false : undefined;
  }

  return {
    messagesFor({ verb, args }) {
      if (verb !== "set" || !config.position) return [commandFor(config, verb)];
      return [percentageMessage(config, config.position, "position", oriented(Number(args.position), config.inverted))];
    },

    read(topic, text) {
      const { state, percent } = readMessage(config, config.position, topic, text);
      if (state === undefined && percent === undefined) return undefined;
      const isMoving = isMovingAfter(state);
      if (percent !== undefined) position = oriented(percent, config.inverted);
      lastState = state ?? lastState;
      if (lastState !== "stopped") beforeStopping = lastState;

      const values = position === undefined ? undefined : { position };
      if (state === "closed" || state === "jammed") return { state, values, isMoving };
      if (state === "open" || isMoving) return { state: "open", values, isMoving };
      if (position !== undefined) return coverAt(position, isMoving);
      return { state: STOPPED_AFTER.get(beforeStopping) ?? "unknown", isMoving };
    },
  };
}

export function mqttLight(id: string, config: MqttConfigOf<"light">): MqttTranslator {
  let state: string | undefined;
  let brightness: number | undefined;

  return {
    messagesFor({ verb, args }) {
      if (args.brightness === undefined) return [commandFor(config, verb)];
      if (!config.brightness)
        throw new NotMoved(`${id} has no key brightness in the config. Add one, or send on without a brightness`);
      const dim = percentageMessage(config, config.brightness, "brightness", Number(args.brightness));
      // The brightness goes first, so that the light does not flash at its old level.
      return dim[0] === config.command_topic ? [dim] : [dim, commandFor(config, verb)];
    },

    read(topic, text) {
      const said = readMessage(config, config.brightness, topic, text);
      if (said.state === undefined && said.percent === undefined) return undefined;
      state = said.state ?? state;
      brightness = said.percent ?? brightness;
      return state === undefined ? undefined : lightAt(state, brightness);
    },
  };
}
