import type { JsonObject } from "../../../core/base/json.ts";
import type { Move, Status } from "../driver.ts";

/** Recognises the bridge's echo of one command. `changed` lists the fields that differ from the message before. */
export type EchoTest = (fields: JsonObject, changed: string[]) => boolean;

/** Translates between one Zigbee2MQTT device's fields and the moves and states of its kind. */
export interface ZigbeeTranslator {
  /** Lists the fields to ask the device for. */
  query(): string[];
  /** Lists the fields that a move changes. A message in which only other fields changed is about something else. */
  movedFields(fields: JsonObject): string[];
  /** Says what a message means, or returns undefined if it lacks the kind's fields. Throws if it makes no sense. */
  read(fields: JsonObject, changed: string[]): Status | undefined;
  /** Returns what to send for a move. Throws `NotMoved` if the device cannot make the move. */
  command(move: Move): { payload: JsonObject; isEcho: EchoTest };
}

/** Returns the name of another field of the same endpoint: with `state_l1`, `brightness` is `brightness_l1`. */
export const onEndpointOf = (stateProperty: string, field: string) => stateProperty.replace("state", field);
