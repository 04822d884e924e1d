import { isObject, type Json, type JsonObject, readPath } from "../../../core/base/json.ts";
import { numberOrNothing } from "./payload.ts";

/** The bit of a feature's `access` that says that the feature can be set. */
const CAN_SET = 0b010;

/** One field of a device, as Zigbee2MQTT describes it in the device's `exposes`. */
export interface Feature {
  isSettable: boolean;
  value_min?: number;
  value_max?: number;
  value_step?: number;
}

const objectsIn = (list: Json | undefined) => (Array.isArray(list) ? list.filter(isObject) : []);

/** Reads the fields of one entry in `bridge/devices`, by name. Returns undefined if the entry describes none. */
export function featuresOf(device: JsonObject | undefined): Map<string, Feature> | undefined {
  const exposed = objectsIn(readPath(device, ["definition", "exposes"]));
  if (exposed.length === 0) return undefined;
  const features = new Map<string, Feature>();
  for (const { property, access, ...limits } of exposed.flatMap((entry) => [entry, ...objectsIn(entry.features)])) {
    if (typeof property !== "string") continue;
    features.set(property, {
      isSettable: ((numberOrNothing(access) ?? CAN_SET) & CAN_SET) !== 0,
      value_min: numberOrNothing(limits.value_min),
      value_max: numberOrNothing(limits.value_max),
      value_step: numberOrNothing(limits.value_step),
    });
  }
  return features;
}
