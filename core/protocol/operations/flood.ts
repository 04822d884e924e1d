// When a transport stops reading from a principal that keeps sending after the rate limit has refused it.
import type { Role } from "../names.ts";
import { weightOf } from "./wire.ts";

/**
 * This many refusals in a row are a flood: even refusing them takes too much time.
 * A large request counts as several.
 */
const FLOOD_WEIGHT = 1000;
/** Refusals are in a row unless this long passes between two of them. */
const QUIET_MS = 1000;

/** How long a transport stops reading from a principal that floods. */
export const FLOOD_PAUSE_MS = 1000;

/**
 * Whether a role's requests never wait for a turn, and are never cut off.
 * Freezes and revocations come from owners, and the claim of a relock comes from an adapter.
 */
export const hasPriority = (role: Role) => role === "owner" || role === "adapter";

/**
 * Creates a counter of one principal's refusals by the rate limit, with `now` in milliseconds.
 * Call the returned function for each refusal. It says whether the refusals now amount to a flood.
 */
export function createFloodCounter(now: () => number): (refusedBytes: number) => boolean {
  let [weight, lastAt] = [0, -Infinity];
  return (refusedBytes) => {
    weight = (now() - lastAt > QUIET_MS ? 0 : weight) + weightOf(refusedBytes);
    lastAt = now();
    return weight >= FLOOD_WEIGHT;
  };
}
