// For each device kind on plain MQTT: the messages that perform a move, and what the device's messages mean.

import type { DeviceOn } from "../../../core/config/devices.ts";
import { fillPayload } from "../../../core/config/payload.ts";
import { matchOf } from "../../../core/devices/readings.ts";
import { mqttCover, mqttLight } from "./mqtt-percentages.ts";
import { commandFor, type MqttConfigOf, type MqttTranslator, statesByPayload } from "./mqtt-translator.ts";
import { meaningOf, objectIn, valueIn } from "./payload.ts";
import { genericWith, numberIn } from "./status.ts";

/** What ESPHome and other firmware publish while a bolt is moving. */
const TURNING = /^(locking|unlocking|opening|unlatching)$/i;

/** Returns the translator for one device. A translator may remember what the device has said on each of its topics. */
export function mqttTranslator(id: string, config: DeviceOn<"mqtt">): MqttTranslator {
  switch (config.kind) {
    case "lock":
    case "relay":
      return lockOrRelay(config);
    case "cover":
      return mqttCover(config);
    case "light":
      return mqttLight(id, config);
    case "climate":
      return climate(config);
    case "generic":
      return generic(config);
  }
}

function lockOrRelay(config: MqttConfigOf<"lock" | "relay">): MqttTranslator {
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

function climate({ command_topic, payload, property }: MqttConfigOf<"climate">): MqttTranslator {
  return {
    messagesFor: ({ args }) => [[command_topic, fillPayload(payload, args)]],
    read(_, text) {
      const said = valueIn(text, property) ?? null;
      return said === null ? undefined : { state: "on", values: { temperature: numberIn(said) } };
    },
  };
}

function generic(config: MqttConfigOf<"generic">): MqttTranslator {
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
