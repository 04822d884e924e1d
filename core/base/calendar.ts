// Local time, and the weekly hours that policies and leases can be limited to.
import { z } from "zod";
import { DAY, type Instant, MINUTE } from "./time.ts";
import { minutesOf, parseWindow, TIME_PATTERN, WEEKDAYS } from "./weekly-hours.ts";

export { minutesOf, WEEKDAYS };

/** The home's wall clock, as policies see it under `state.clock`. */
export type LocalTime = { weekday: string; hour: number; minute: number };

/** By time zone. A formatter is slow to create, so each is kept. */
const formats = new Map<string, Intl.DateTimeFormat>();

function formatFor(timeZone: string): Intl.DateTimeFormat {
  const format =
    formats.get(timeZone) ??
    new Intl.DateTimeFormat("en-GB", {
      timeZone,
      weekday: "short",
      hour: "numeric",
      minute: "numeric",
      hourCycle: "h23",
    });
  formats.set(timeZone, format);
  return format;
}

export const TimeZone = z.string().refine((name) => {
  try {
    return Boolean(formatFor(name));
  } catch {
    return false;
  }
}, "must be an IANA time zone, such as Europe/London");

/** The last answer for a time zone. A decision reads the clock several times, and a formatter is slow to ask. */
let lastRead: { minute: number; timeZone: string; time: LocalTime } | undefined;

/** The weekday and time of day at `now`, in a time zone or else in the machine's own. */
export function localTime(now: Instant, timeZone: string | undefined): LocalTime {
  if (timeZone === undefined) {
    const date = new Date(now * 1000);
    return { weekday: WEEKDAYS.at(date.getDay() - 1) ?? "", hour: date.getHours(), minute: date.getMinutes() };
  }
  const minute = Math.floor(now / MINUTE);
  if (lastRead?.minute !== minute || lastRead.timeZone !== timeZone)
    lastRead = { minute, timeZone, time: timeInZone(minute * MINUTE, timeZone) };
  return lastRead.time;
}

function timeInZone(now: Instant, timeZone: string): LocalTime {
  const parts = formatFor(timeZone).formatToParts(now * 1000);
  const part = (type: string) => parts.find((candidate) => candidate.type === type)?.value ?? "";
  return { weekday: part("weekday").toLowerCase(), hour: Number(part("hour")), minute: Number(part("minute")) };
}

export function formatLocalTime({ weekday, hour, minute }: LocalTime): string {
  return `${weekday} ${String(hour).padStart(2, "0")}:${String(minute).padStart(2, "0")}`;
}

const TIME_OF_DAY_FORM = 'must be a time of day from "00:00" to "23:59", such as "07:30"';

export const TimeOfDay = z
  .string({ error: TIME_OF_DAY_FORM })
  .trim()
  .regex(new RegExp(`^${TIME_PATTERN}$`), TIME_OF_DAY_FORM);

export const WeeklyHours = z
  .string()
  .max(80)
  .refine(
    (text) => parseWindow(text) !== undefined,
    'must be like "mon-fri 09:00-17:00", "sat,sun 22:00-06:00" or "08:00-20:00"',
  );

/**
 * Returns a test of whether a time is within some weekly hours. A window that runs past midnight belongs to the day on
 * which it opens.
 */
export function compileHours(hours: string): (time: LocalTime) => boolean {
  const { days = [], from = 0, until = 0 } = parseWindow(hours) ?? {};
  return (time) => {
    const today = WEEKDAYS.indexOf(time.weekday);
    const minute = time.hour * 60 + time.minute;
    if (from < until) return days.includes(today) && minute >= from && minute < until;
    return (days.includes(today) && minute >= from) || (days.includes((today + 6) % 7) && minute < until);
  };
}

export const withinHours = (hours: string, time: LocalTime) => compileHours(hours)(time);

/** Returns the first moment, from `start` on, that is within any of these weekly hours. */
export function firstWithinHours(hours: string[], start: Instant, timeZone: string | undefined): Instant | undefined {
  const tests = hours.map(compileHours);
  // A window opens at its own minute past the hour, or on the hour when the clocks change.
  const openings = [60, ...hours.map((text) => (parseWindow(text)?.from ?? 0) % 60)];
  // A change of the clocks can skip a window in one week, but not in two.
  for (let at = start; at < start + 15 * DAY; ) {
    const time = localTime(at, timeZone);
    if (tests.some((isWithin) => isWithin(time))) return at;
    const next = Math.min(...openings.filter((minute) => minute > time.minute));
    at = (Math.floor(at / MINUTE) + next - time.minute) * MINUTE;
  }
  return undefined;
}
