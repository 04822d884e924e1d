// Puts what covers, lights and generic devices say into Skillguard's own terms, in the same way for every driver.

import { type Json, type JsonObject, readPath } from "../../../core/base/json.ts";
import { show } from "../../../core/base/text.ts";
import { POSITION_TOLERANCE } from "../../../core/devices/kinds/cover.ts";
import { generic } from "../../../core/devices/kinds/generic.ts";
import type { Verb } from "../../../core/devices/verbs.ts";
import type { Status } from "../driver.ts";

/** Returns a number that a device gave as a number or as text. Throws if it gave anything else. */
export function numberIn(said: Json): number {
  const number = typeof said === "string" && said.trim() !== "" ? Number(said) : said;
  if (typeof number !== "number" || !Number.isFinite(number)) throw new Error(`${show(said)} is not a number`);
  return number;
}

/** Turns a level on a device's scale, which runs from 0 to `max`, into a whole percentage. Throws if it is off the scale. */
export function toPercent(said: Json, max: number): number {
  const percent = Math.round((numberIn(said) / max) * 100);
  if (percent < 0 || percent > 100) throw new Error(`${show(said)} is not between 0 and ${max}`);
  return percent;
}

/** Turns a percentage into a whole level on a device's scale. Only 0 % gives the level 0. */
export const fromPercent = (percent: number, max: number) =>
  Math.max(percent > 0 ? 1 : 0, Math.round((percent / 100) * max));

/** Converts a position to or from the scale of a cover that counts 0 as open, if `inverted` says that it does. */
export const oriented = (position: number, inverted = false) => (inverted ? 100 - position : position);

/** Describes a cover by its position. A cover that is moving is not closed, wherever it is. */
export function coverAt(position: number, isMoving?: boolean): Status {
  return { state: position <= POSITION_TOLERANCE && !isMoving ? "closed" : "open", values: { position }, isMoving };
}

/** Describes a light. One that is off has no brightness, although many go on reporting their last. */
export function lightAt(state: string, brightness: number | undefined): Status {
  return { state, values: state === "on" && brightness !== undefined ? { brightness } : {} };
}

/** Describes a generic device by the fields of its JSON message. A device whose verbs await no state is `idle`. */
export function genericWith(verbs: ReadonlyMap<string, Verb>, fields: JsonObject, property = "state"): Status {
  const state = readPath(fields, property.split(".")) ?? null;
  if (typeof state !== "object") return { state: String(state), attributes: fields };
  const shouldHaveState = [...verbs.values()].some(({ until }) => "state" in until);
  return { state: shouldHaveState ? "unknown" : generic.states.initial, attributes: fields };
}
