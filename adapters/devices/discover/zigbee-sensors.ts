// Chooses the readings of a Zigbee device that are worth a fact, and gives each its type.
import type { JsonObject } from "../../../core/base/json.ts";
import type { ValueType } from "../../../core/input/value-type.ts";
import { type Feature, isPublished, isSettable } from "./zigbee-exposes.ts";

/** The readings that a policy is likely to need. */
const USUAL = new Set([
  ...["action", "contact", "occupancy", "presence", "vibration", "sos"],
  ...["smoke", "gas", "carbon_monoxide", "water_leak", "rain"],
  ...["temperature", "humidity", "soil_moisture", "illuminance", "co2", "pm25"],
]);

/** The health of the device, and the details of a press. A keypad's `action_code` is the PIN that was typed. */
const NEVER = /^(action_|battery|linkquality$|voltage$|update|tamper$)/;

const isReading = (feature: Feature) =>
  ["binary", "numeric", "enum"].includes(feature.type) && isPublished(feature) && feature.category !== "config";

export const isUsualReading = (feature: Feature) => isReading(feature) && USUAL.has(feature.name ?? "");

/** For a device that has nothing else to offer, such as a meter: whatever it measures. */
export const isOtherReading = (feature: Feature) =>
  isReading(feature) && !isSettable(feature) && !feature.category && !NEVER.test(feature.name ?? "");

export function factTypeOf({ type, values = [] }: Feature): ValueType {
  if (type === "binary") return { type: "boolean" };
  // A reading outside a fact's range is thrown away, and the ranges that devices declare are often too narrow.
  if (type === "numeric") return { type: "number" };
  const words = [...new Set(values.map(String))];
  // A value such as `recall_*` stands for many.
  const isComplete = words.length > 0 && !words.some((word) => word.includes("*"));
  return isComplete ? { type: "string", values: words } : { type: "string" };
}

/**
 * Names the readings that mean true and false, for a device that has words of its own for them. A contact declares
 * `false` as "on", but its fact follows the payload, in which true means closed.
 */
export function meaningsOf({ type, value_on, value_off }: Feature): JsonObject {
  if (type !== "binary" || value_on === undefined || value_off === undefined) return {};
  return typeof value_on === "boolean" || value_on === "ON" ? {} : { true_when: value_on, false_when: value_off };
}
