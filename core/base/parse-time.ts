// Reads the dates and times that people write. Temporal is slow to load, so only the gateway imports this file.
import { Temporal } from "temporal-polyfill";
import { formatTime, timezoneName } from "./dates.ts";
import { SkillguardError } from "./errors.ts";
import { show } from "./text.ts";
import type { Instant } from "./time.ts";

const ISO_8601 = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;
const TIME_FORM = "must be an ISO 8601 date or time, such as 2027-03-05, 2027-03-05T15:00 or 2027-03-05T15:00+01:00";

interface TimeOptions {
  /** What an error calls the time, such as `until`. */
  name: string;
  timezone: string | undefined;
  /** Whether a date with no time stands for the start of that day or for its end. */
  dateMeans: "start" | "end";
}

/**
 * Reads a time that is given in ISO 8601 or in epoch seconds. Text with no offset is in the home's timezone.
 * Throws `invalid` unless the text names exactly one moment.
 */
export function parseTime(time: string | Instant, { name, timezone, dateMeans }: TimeOptions): Instant {
  if (typeof time === "number") return time;
  const invalid = (why: string) => new SkillguardError("invalid", `${name} ${show(time)} ${why}`);
  const [, date, timeOfDay, offset] = ISO_8601.exec(time) ?? [];
  if (date === undefined) throw invalid(TIME_FORM);
  const zone = offset?.replace(/z/i, "UTC") ?? timezoneName(timezone);

  try {
    const day = Temporal.PlainDate.from(date);
    // ISO 8601 writes the end of a day as 24:00, which Temporal does not read.
    const isEndOfDay = timeOfDay === undefined ? dateMeans === "end" : /^24:00(:00)?$/.test(timeOfDay);
    if (isEndOfDay) return instantOf(day.add({ days: 1 }).toZonedDateTime(zone));
    if (timeOfDay === undefined) return instantOf(day.toZonedDateTime(zone));

    const moment = onlyMomentAt(day.toPlainDateTime(timeOfDay), zone);
    if (typeof moment === "string") throw invalid(moment);
    return moment;
  } catch (error) {
    throw error instanceof RangeError ? invalid("is not a real date and time. The order is year-month-day") : error;
  }
}

/** The moment at which a timezone's clocks show this time. If they skip it or show it twice, this returns advice. */
function onlyMomentAt(shown: Temporal.PlainDateTime, zone: string): Instant | string {
  const earlier = shown.toZonedDateTime(zone, { disambiguation: "earlier" });
  const later = shown.toZonedDateTime(zone, { disambiguation: "later" });
  if (earlier.equals(later)) return instantOf(earlier);
  const choices = `${formatTime(instantOf(earlier), zone)} or ${formatTime(instantOf(later), zone)}`;
  return earlier.toPlainDateTime().equals(shown)
    ? `comes twice in ${zone}, because the clocks go back then. Give ${choices}`
    : `does not exist in ${zone}, because the clocks go forward then. Give another time, such as ${choices}`;
}

const instantOf = ({ epochMilliseconds }: Temporal.ZonedDateTime): Instant => epochMilliseconds / 1000;
