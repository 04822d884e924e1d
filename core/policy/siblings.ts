import type { DeviceConfig } from "../config/devices.ts";
import { canPerform, verbsOf } from "../devices/verbs.ts";
import { splitAction } from "../protocol/constants.ts";

/** Pairs of verbs that can have the same effect on a device that has both. */
const SIBLINGS = [
  ["unlock", "unlatch"],
  ["on", "pulse"],
  ["open", "set"],
  ["close", "set"],
];

/** Lists the other actions that can do what this action does. A limit on only one of them is easy to get around. */
export function siblingsOf(action: string, devices: ReadonlyMap<string, DeviceConfig>): string[] {
  const { verb, device: id } = splitAction(action);
  const device = devices.get(id);
  if (!device) return [];
  return SIBLINGS.filter((pair) => pair.includes(verb))
    .flat()
    .filter((other) => other !== verb && verbsOf(device).has(other) && canPerform(device, other))
    .map((other) => `${other}(${id})`);
}
