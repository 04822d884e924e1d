// Works out when a new lease starts and ends, from what the owner asked for.
import { firstWithinHours } from "../base/calendar.ts";
import { describeTime, formatTime } from "../base/dates.ts";
import { SkillguardError } from "../base/errors.ts";
import { parseTime } from "../base/parse-time.ts";
import { formatList } from "../base/text.ts";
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

  const wouldEnd = `the lease would end on ${describeTime(end, timezone)}`;
  if (starts_at !== undefined && end <= starts_at)
    throw invalid(`${wouldEnd}, which is not after its start on ${describeTime(start, timezone)}. Give a later end`);
  if (end <= now)
    throw invalid(`${wouldEnd}, which is in the past: it is now ${describeTime(now, timezone)}. Give a later end`);
  // A clock that has yet to be set may be decades behind.
  if (end - (clockSynchronised ? now : start) > LONGEST_LEASE)
    throw invalid(`${wouldEnd}, which is more than ten years away. Give an earlier end`);
  return { starts_at, expires_at: end, dated: true };
}

/** Throws `invalid` if a new lease would end before any of its weekly hours come. */
export function checkHoursCome(
  { hours, starts_at, expires_at }: Pick<Lease, "hours" | "starts_at" | "expires_at">,
  { now, timezone, clockSynchronised }: LeaseContext,
): void {
  // A clock that has yet to be set cannot tell at what time of the week a lease that starts now would start.
  if (!hours || (!clockSynchronised && starts_at === undefined)) return;
  const first = firstWithinHours(hours, Math.max(now, starts_at ?? now), timezone);
  if (first === undefined || first < expires_at) return;
  throw invalid(
    `the lease would end at ${formatTime(expires_at, timezone)}, before its hours come: ${formatList(hours, "or")} ` +
      `first begins at ${formatTime(first, timezone)}. Make the lease last longer, or change its hours`,
  );
}
