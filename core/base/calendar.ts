// Local time, and the weekly hours that policies and leases can be limited to.
import { z } from "zod";
import { type Instant, MINUTE } from "./time.ts";

export const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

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

const DAY_NAME = `(?:${WEEKDAYS.join("|")})`;
const DAY_RANGE = `${DAY_NAME}(?:-${DAY_NAME})?`;
const TIME = "(?:[01]?\\d|2[0-3]):[0-5]\\d";
const WINDOW = new RegExp(`^(?:(${DAY_RANGE}(?:,${DAY_RANGE})*) )?(${TIME})-(${TIME}|24:00)$`);

/** Parses hours such as `mon-fri 09:00-17:00`. Days count from Monday as 0, and times are minutes after midnight. */
function parseWindow(text: string): { days: number[]; from: number; until: number } | undefined {
  const [, days = "mon-sun", from, until] = WINDOW.exec(text.toLowerCase()) ?? [];
  if (from === undefined || until === undefined) return undefined;
  const window = { days: days.split(",").flatMap(daysIn), from: minutesOf(from), until: minutesOf(until) };
  return window.from === window.until ? undefined : window;
}

function daysIn(range: string): number[] {
  const [first = 0, last = first] = range.split("-").map((day) => WEEKDAYS.indexOf(day));
  return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, offset) => (first + offset) % 7);
}

/** How many minutes after midnight a time of day is. */
export function minutesOf(time: string): number {
  const [hours = 0, minutes = 0] = time.split(":").map(Number);
  return hours * 60 + minutes;
}

const TIME_OF_DAY_FORM = 'must be a time of day from "00:00" to "23:59", such as "07:30"';

export const TimeOfDay = z.string({ error: TIME_OF_DAY_FORM }).regex(new RegExp(`^${TIME}$`), TIME_OF_DAY_FORM);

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
