// Reads weekly hours, such as `mon-fri 09:00-17:00`, as people type them. It loads no schemas, so a browser can use it.
import { capitalise } from "./action-words.ts";
import { formatList } from "./text.ts";

export const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

export const TIME_PATTERN = "(?:[01]?\\d|2[0-3]):[0-5]\\d";
const DAY_NAME = `(?:${WEEKDAYS.join("|")})`;
const DAY_RANGE = `${DAY_NAME}(?:-${DAY_NAME})?`;
const WINDOW = new RegExp(`^(?:(${DAY_RANGE}(?:,${DAY_RANGE})*) )?(${TIME_PATTERN})-(${TIME_PATTERN}|24:00)$`);
const LONG_DAY_NAME = /\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|tues|weds|thurs?)\b/g;

/** One period of the week. Days count from Monday as 0, and times are minutes after midnight. */
export interface WeeklyWindow {
  days: number[];
  from: number;
  until: number;
}

/** Rewrites hours in their usual spelling: `Monday – Friday 08:00 to 18:00` becomes `mon-fri 08:00-18:00`. */
export function tidyHours(text: string): string {
  return text
    .toLowerCase()
    .replace(/\s+/g, " ")
    .trim()
    .replace(LONG_DAY_NAME, (day) => day.slice(0, 3))
    .replace(/ ?\p{Dash} ?| to /gu, "-")
    .replace(/,? and | ?, ?/g, ",")
    .replace(/(?<=[a-z])[,:] ?(?=\d)/, " ");
}

/** Parses weekly hours. Returns undefined if the text is not weekly hours. */
export function parseWindow(text: string): WeeklyWindow | undefined {
  const [, days = "mon-sun", from, until] = WINDOW.exec(tidyHours(text)) ?? [];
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

/** Words weekly hours for a resident, as in "Mon–Fri 09:00–17:00 or Sat 10:00–12:00". */
export function describeHours(hours: readonly string[]): string {
  const inWords = (text: string) =>
    tidyHours(text)
      .replace(/[a-z]+/g, capitalise)
      .replaceAll(",", ", ")
      .replaceAll("-", "–");
  return formatList(hours.map(inWords), "or");
}
