// Works out when a new lease starts and ends, from what the owner asked for.
import { formatTime } from "../base/dates.ts";
import { SkillguardError } from "../base/errors.ts";
import { parseTime } from "../base/parse-time.ts";
import { DAY, HOUR, type Instant, type Seconds } from "../base/time.ts";
import type { Lease, LeaseContext } from "./lease.ts";

export const LONGEST_LEASE: Seconds = 3660 * DAY;

interface AskedPeriod {
  from?: string | Instant;
  until?: string | Instant;
  duration_sec?: Seconds;
}

const invalid = (message: string) => new SkillguardError("invalid", message);

/** Throws `invalid` for a period in which the lease could never be used. A date with no time includes that whole day. */
export function leasePeriod(
  { from, until, duration_sec }: AskedPeriod,
  { now, timezone, clockSynchronised }: LeaseContext,
): Pick<Lease, "starts_at" | "expires_at" | "dated"> {
  const duration = duration_sec ?? HOUR;
  if (from === undefined && until === undefined) return { expires_at: now + duration };
  if (until !== undefined && duration_sec !== undefined)
    throw invalid("give either the time at which the lease ends (--until) or how long it lasts (--for), not both");

  const starts_at = from === undefined ? from : parseTime(from, { name: "from", timezone, dateMeans: "start" });
  const start = starts_at ?? now;
  const end = until === undefined ? start + duration : parseTime(until, { name: "until", timezone, dateMeans: "end" });

  const wouldEnd = `the lease would end at ${formatTime(end, timezone)}`;
  if (starts_at !== undefined && end <= starts_at)
    throw invalid(`${wouldEnd}, which is not after its start at ${formatTime(start, timezone)}. Give a later end`);
  if (end <= now)
    throw invalid(`${wouldEnd}, which is in the past: it is now ${formatTime(now, timezone)}. Give a later end`);
  // A clock that has yet to be set may be decades behind.
  if (end - (clockSynchronised ? now : start) > LONGEST_LEASE)
    throw invalid(`${wouldEnd}, which is more than ten years away. Give an earlier end`);
  return { starts_at, expires_at: end, dated: true };
}
