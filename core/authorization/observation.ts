import { equal, type Json } from "../base/json.ts";
import type { Instant, Seconds } from "../base/time.ts";

/** What is known of a fact. An initial value has no source, and a value of unknown age has no time. */
export interface Observation {
  value: Json;
  source?: string;
  observed_at?: Instant;
  /** When a value arrived whose source gave no date. It orders observations, and never makes one fresh. */
  arrived_at?: Instant;
  /** Its source is a sensor that cannot be heard now, and so could not correct it. */
  unheard?: true;
}

/** Clients date observations across a network, so times closer than this say nothing about order. */
const DATING_ERROR: Seconds = 1;

/**
 * Dates an observation. One that claims no date was made when it was sent, which may be as long ago as it has `waited`.
 * A date from the future was not read from our clock, so it dates nothing.
 */
export function datesOf(
  claimed: Instant | null | undefined,
  now: Instant,
  waited: Seconds,
): Pick<Observation, "observed_at" | "arrived_at"> {
  if (claimed === undefined) return { observed_at: now - waited, arrived_at: now };
  if (claimed === null || claimed > now + DATING_ERROR) return {};
  return { observed_at: Math.min(claimed, now) };
}

/** The observation that stands once `next` has arrived. */
export function latest(current: Observation | undefined, next: Observation, now: Instant): Observation {
  const standingSince = current?.observed_at ?? current?.arrived_at;
  if (next.observed_at === undefined) {
    // A repeat adds nothing, and must not lend its source's name to another source's date.
    const isRepeat = current?.observed_at !== undefined && equal(current.value, next.value);
    return isRepeat ? current : { ...next, arrived_at: now };
  }
  if (!current || next.observed_at >= (standingSince ?? -Infinity) - DATING_ERROR) return next;
  // An observation that waited through a stall may be older or newer than the current one, so neither passes a guard.
  const isInDoubt = next.arrived_at !== undefined && !equal(current.value, next.value);
  return isInDoubt ? { ...next, unheard: true } : current;
}
