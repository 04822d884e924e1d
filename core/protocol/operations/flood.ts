import type { Role } from "../names.ts";
import { weightOf } from "./wire.ts";

/** After this many refusals in a row, even refusing takes too much time from the others. A large request counts as several. */
const FLOOD_WEIGHT = 1000;
/** Refusals are in a row unless this long passes between two of them. */
const PAUSE_MS = 1000;

/** How long a transport stops reading from a principal that floods. */
export const FLOOD_PAUSE_MS = 1000;

/** A freeze, a revoke and the claim of a relock come from these roles. They never wait for a turn, and are never cut off. */
export const hasPriority = (role: Role) => role === "owner" || role === "adapter";

/** Counts one principal's refusals for rate. The function that it returns says whether they now amount to a flood. */
export function createFloodCounter(now: () => number): (refusedBytes: number) => boolean {
  let [weight, lastAt] = [0, -Infinity];
  return (refusedBytes) => {
    weight = (now() - lastAt > PAUSE_MS ? 0 : weight) + weightOf(refusedBytes);
    lastAt = now();
    return weight >= FLOOD_WEIGHT;
  };
}
