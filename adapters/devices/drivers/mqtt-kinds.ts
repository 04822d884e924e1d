// For each device kind on plain MQTT: the messages that perform a move, and what the device's messages mean.

import type { Json } from "../../../core/base/json.ts";
import type { DeviceOn } from "../../../core/config/devices.ts";
import type { MqttPercentage } from "../../../core/config/mqtt-devices.ts";
import { fillPayload } from "../../../core/config/payload.ts";
import { matchOf } from "../../../core/devices/readings.ts";
import { type Move, NotMoved, type Status } from "../driver.ts";
import { meaningOf, objectIn, valueIn } from "./payload.ts";
import { coverAt, fromPercent, genericWith, lightAt, numberIn, oriented, toPercent } from "./status.ts";

type Config<Kind = string> = DeviceOn<"mqtt"> & { kind: Kind };
type Message = [topic: string, payload: string];

export interface MqttTranslator {
  /** Returns the messages that perform a move, in order. */
  messagesFor(move: Move): Message[];
  /** Says what a message means, or returns undefined if it leaves the state unknown. Throws if it makes no sense. */
  read(topic: string, text: string): Status | undefined;
}

/** What ESPHome and other firmware publish while a bolt is moving. */
const TURNING = /^(locking|unlocking|opening|unlatching)$/i;

/** Returns the translator for one device. A translator may remember what the device has said on each of its topics. */
export function mqttTranslator(id: string, config: DeviceOn<"mqtt">): MqttTranslator {
  switch (config.kind) {
    case "lock":
    case "relay":
      return lockOrRelay(config);
    case "cover":
      return cover(config);
    case "light":
      return light(id, config);
    case "climate":
      return climate(config);
    case "generic":
      return generic(config);
  }
}

const commandFor = (
  { command_topic, commands }: Config<"lock" | "relay" | "cover" | "light">,
  verb: string,
): Message => [command_topic, meaningOf(commands as Record<string, string>, verb)];

const statesByPayload = (states: object): Record<string, string> =>
  Object.fromEntries(Object.entries(states).map(([state, payload]) => [payload, state]));

function lockOrRelay(config: Config<"lock" | "relay">): MqttTranslator {
  const states = statesByPayload(config.states);
  return {
    messagesFor: ({ verb }) => [commandFor(config, verb)],
    read(_, text) {
      const said = valueIn(text, config.property) ?? null;
      const word = matchOf(Object.keys(states), said);
      if (word === undefined && (said === null || (typeof said === "string" && TURNING.test(said)))) return undefined;
      return { state: meaningOf(states, word ?? said) };
    },
  };
}

function percentageMessage(
  config: Config,
  { command_topic, payload, max }: MqttPercentage,
  name: string,
  percent: number,
): Message {
  return [command_topic ?? config.command_topic, fillPayload(payload, { [name]: fromPercent(percent, max) })];
}

/**
 * Reads a message from a device that reports a state, a percentage or both. The two may have a topic each, or share one
 * as two fields of JSON. If they share a topic and a field, each message is one or the other.
 */
function readStateAndPercentage(
  config: Config<"cover" | "light">,
  percentage: MqttPercentage | undefined,
  topic: string,
  text: string,
): { state?: string; percent?: number } {
  const states = statesByPayload(config.states);
  const hasPercent = percentage !== undefined && topic === (percentage.state_topic ?? config.state_topic);
  const isShared = hasPercent && topic === config.state_topic;
  const isOnlyPercent = isShared && percentage.property !== undefined && config.property === undefined;
  const said =
    topic === config.state_topic && !isOnlyPercent ? (valueIn(text, config.property, isShared) ?? null) : null;
  const level = hasPercent ? (valueIn(text, percentage.property, isShared) ?? null) : null;

  const word = matchOf(Object.keys(states), said) ?? Object.keys(states).find((payload) => isSameWord(payload, said));
  const toLevel = () => (level === null ? undefined : toPercent(level, percentage?.max ?? 100));
  if (isShared && percentage.property === config.property)
    return word === undefined ? { percent: toLevel() } : { state: states[word] };
  return { state: said === null ? undefined : meaningOf(states, word ?? said), percent: toLevel() };
}

const isSameWord = (payload: string, said: Json) =>
  typeof said === "string" && payload.toLowerCase() === said.toLowerCase();

function cover(config: Config<"cover">): MqttTranslator {
  let position: number | undefined;
  let isMoving: boolean | undefined;

  return {
    messagesFor({ verb, args }) {
      if (verb !== "set" || !config.position) return [commandFor(config, verb)];
      return [percentageMessage(config, config.position, "position", oriented(Number(args.position), config.inverted))];
    },

    read(topic, text) {
      const { state, percent } = readStateAndPercentage(config, config.position, topic, text);
      if (state === undefined && percent === undefined) return undefined;
      if (percent !== undefined) position = oriented(percent, config.inverted);
      // Some covers stay `open` while they travel. So `open` means a standstill only after `opening` or `closing`.
      if (state === "opening" || state === "closing") isMoving = true;
      else if (state !== undefined) isMoving = isMoving || state === "stopped" ? false : undefined;
      else isMoving ||= undefined;

      const values = position === undefined ? {} : coverAt(position).values;
      if (state === "closed" || state === "jammed") return { state, values, isMoving };
      if (state === "open" || isMoving) return { state: "open", values, isMoving };
      return position === undefined ? { state: "unknown", isMoving } : coverAt(position, isMoving);
    },
  };
}

function light(id: string, config: Config<"light">): MqttTranslator {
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
      const said = readStateAndPercentage(config, config.brightness, topic, text);
      if (said.state === undefined && said.percent === undefined) return undefined;
      state = said.state ?? state;
      brightness = said.percent ?? brightness;
      return state === undefined ? undefined : lightAt(state, brightness);
    },
  };
}

function climate({ command_topic, payload, property }: Config<"climate">): MqttTranslator {
  return {
    messagesFor: ({ args }) => [[command_topic, fillPayload(payload, args)]],
    read(_, text) {
      const said = valueIn(text, property) ?? null;
      return said === null ? undefined : { state: "on", values: { temperature: numberIn(said) } };
    },
  };
}

function generic(config: Config<"generic">): MqttTranslator {
  return {
    messagesFor({ verb, args }) {
      const { topic = config.command_topic, payload, data } = config.verbs.get(verb) ?? {};
      return [[topic, payload === undefined ? JSON.stringify({ ...args, ...data }) : fillPayload(payload, args)]];
    },

    read(_, text) {
      const said = text.trim();
      if (said === "") return undefined;
      if (config.property === undefined && !said.startsWith("{")) return { state: said };
      return genericWith(config.verbs, objectIn(said), config.property);
    },
  };
}
