// The numbers that a device reports beside its state, such as a cover's position, and when they confirm a move.

import type { JsonObject } from "../base/json.ts";
import type { Values, Verb } from "./kind.ts";
import { type KindConfig, kindOf } from "./kinds/index.ts";

/** Allows for binary fractions, in which 21.7 - 21.4 is a little over 0.3. */
const ROUNDING_ERROR = 1e-9;

const tolerancesOf = (device: KindConfig) => Object.entries(kindOf(device).tolerances?.(device) ?? {});

/** Returns the values that a move should bring about: those that its verb aims at, and those that its arguments set. */
export function aimOf(device: KindConfig, verb: Verb, args: JsonObject): Values {
  const aim = { ...verb.aimsAt };
  for (const [name] of tolerancesOf(device)) if (typeof args[name] === "number") aim[name] = args[name];
  return aim;
}

/**
 * Says whether reported values are near enough to a move's aim. `step` is the device's own resolution, if it is known.
 * A value that an argument asked for must be reported. Any other may be missing, as from a cover that has no position.
 */
export function reachesAim(
  device: KindConfig,
  verb: Verb,
  args: JsonObject,
  { values = {}, step = 0 }: { values?: Values; step?: number },
): boolean {
  const aim = aimOf(device, verb, args);
  return tolerancesOf(device).every(([name, tolerance]) => {
    const [wanted, reported] = [aim[name], values[name]];
    if (wanted === undefined || reported === undefined) return !Object.hasOwn(args, name);
    return Math.abs(reported - wanted) <= Math.max(tolerance, step / 2) + ROUNDING_ERROR;
  });
}
