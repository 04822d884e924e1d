import type { DeviceOn } from "../../../core/config/devices.ts";
import type { Move, Status } from "../driver.ts";
import { meaningOf } from "./payload.ts";

export type MqttConfigOf<Kind> = DeviceOn<"mqtt"> & { kind: Kind };
export type MqttMessage = [topic: string, payload: string];

/** Translates between one plain MQTT device's messages and the moves and states of its kind. */
export interface MqttTranslator {
  /** Returns the messages that perform a move, in order. */
  messagesFor(move: Move): MqttMessage[];
  /** Says what a message means, or returns undefined if it leaves the state unknown. Throws if it makes no sense. */
  read(topic: string, text: string): Status | undefined;
}

/** Returns the message for a verb that is listed in a device's `commands`. */
export function commandFor(config: MqttConfigOf<"lock" | "relay" | "cover" | "light">, verb: string): MqttMessage {
  return [config.command_topic, meaningOf(config.commands as Record<string, string>, verb)];
}

/** Turns a device's `states` round, so that a payload can be looked up. */
export const statesByPayload = (states: object): Record<string, string> =>
  Object.fromEntries(Object.entries(states).map(([state, payload]) => [payload, state]));
