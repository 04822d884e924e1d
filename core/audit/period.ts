// Reads the `since` and `until` of a search or a digest.
import { describeDay, describeTime, formatTime } from "../base/dates.ts";
import { SkillguardError } from "../base/errors.ts";
import { parseTime } from "../base/parse-time.ts";
import { show } from "../base/text.ts";
import { DAY, type Instant, parseDuration } from "../base/time.ts";

type End = "since" | "until";

const DAYS_AGO = new Map([
  ["today", 0],
  ["yesterday", 1],
]);

const FORMS =
  "a date or a time, such as 2027-03-05 or 2027-03-05T15:00, or how long ago, such as 2h or 7d, or today or yesterday";

/** Turns `today` and `yesterday` into the home's dates. It counts back in UTC, where every day has 24 hours. */
function dateNamedBy(word: string, timezone: string, now: Instant): string | undefined {
  const daysAgo = DAYS_AGO.get(word.toLowerCase());
  if (daysAgo === undefined) return undefined;
  const today = formatTime(now, timezone).slice(0, 10);
  return formatTime(Date.parse(today) / 1000 - daysAgo * DAY, "UTC").slice(0, 10);
}

/** Reads `since` and `until`. A duration counts back from now, and a day in `until` is included whole. */
export function periodOf(
  query: Partial<Record<End, string | Instant>>,
  timezone: string,
  now: Instant,
): Record<End, Instant | undefined> {
  function read(name: End): { at: Instant; isDay?: boolean } | undefined {
    const given = query[name];
    if (typeof given !== "string") return given === undefined ? undefined : { at: given };
    const ago = parseDuration(given);
    if (ago !== undefined) return { at: Math.max(0, now - ago) };
    const time = dateNamedBy(given, timezone, now) ?? given;
    if (!/^\d{4}-/.test(time)) throw new SkillguardError("invalid", `${name} ${show(time)} must be ${FORMS}`);
    const at = parseTime(time, { name, timezone, dateMeans: name === "since" ? "start" : "end" });
    return { at: Math.max(0, at), isDay: !time.includes(":") };
  }

  const [since, until] = [read("since"), read("until")];
  if (!since || !until || since.at < until.at) return { since: since?.at, until: until?.at };
  const start = (since.isDay ? describeDay : describeTime)(since.at, timezone);
  const end = until.isDay ? describeDay(until.at - 1, timezone) : describeTime(until.at, timezone);
  throw new SkillguardError("invalid", `the start (${start}) must be earlier than the end (${end})`);
}
