import type { JsonObject } from "../base/json.ts";
import type { DeviceConfig } from "../config/devices.ts";
import { splitAction } from "../protocol/constants.ts";
import { safetyMoveOf } from "./kinds/index.ts";

/** The values that an action's omitted arguments stand for. Only the length of a pulse has such a value. */
export function defaultArgsOf(devices: ReadonlyMap<string, DeviceConfig>, action: string): JsonObject {
  const { verb, device: id } = splitAction(action);
  const device = verb === "pulse" ? devices.get(id) : undefined;
  const move = device && safetyMoveOf(device);
  const seconds = move?.timedBy === "adapter" ? move.limitAfter(verb, {}) : undefined;
  return seconds === undefined ? {} : { seconds };
}
