// When a clock trigger is due. It is due once for each day of the home's calendar.
import { Temporal } from "temporal-polyfill";
import { minutesOf } from "../base/calendar.ts";
import { timezoneName } from "../base/dates.ts";
import { HOUR, type Instant, type Seconds } from "../base/time.ts";
import type { LastFiring } from "./clock-trigger.ts";

/** Less than any day, even a day that summer time shortens and on which the trigger fired late. */
const ABOUT_A_DAY: Seconds = 16 * HOUR;

/** One day's moment of a clock trigger. `day` is a date in the home's timezone, such as 2027-03-28. */
export interface Occurrence {
  day: string;
  at: Instant;
}

/** The latest occurrence of a time of day that is not after `now`, and the moment of the occurrence that follows it. */
export function occurrenceOf(time: string, now: Instant, timezone: string | undefined): Occurrence & { next: Instant } {
  const zone = timezoneName(timezone);
  const today = Temporal.Instant.fromEpochMilliseconds(Math.floor(now * 1000))
    .toZonedDateTimeISO(zone)
    .toPlainDate();
  const day = momentOn(today, time, zone) <= now ? today : today.subtract({ days: 1 });
  return { day: day.toString(), at: momentOn(day, time, zone), next: momentOn(day.add({ days: 1 }), time, zone) };
}

/** A time that comes twice means the first. A time that the clocks skip means the moment at which they jump. */
function momentOn(day: Temporal.PlainDate, time: string, zone: string): Instant {
  const shown = day.toPlainDateTime().add({ minutes: minutesOf(time) });
  const earlier = shown.toZonedDateTime(zone, { disambiguation: "earlier" });
  const jump = earlier.toPlainDateTime().equals(shown) ? null : earlier.getTimeZoneTransition("next");
  return (jump ?? earlier).epochMilliseconds / 1000;
}

/**
 * Whether a trigger has yet to deal with an occurrence. A step back of the clock does not bring a day round again.
 * A day that has really passed does, so that one firing on a clock that was far ahead cannot silence the trigger.
 */
export function isOutstanding(occurrence: Occurrence, last: LastFiring | undefined): boolean {
  return !last || occurrence.day > last.day || occurrence.at - last.at >= ABOUT_A_DAY;
}
