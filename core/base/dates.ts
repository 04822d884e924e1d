// Writes dates and times in ISO 8601, in the home's timezone. parse-time.ts reads them.
import type { Instant } from "./time.ts";

/** The name of the home's timezone. It is this machine's own if the config names none. */
export function timezoneName(timezone: string | undefined): string {
  return timezone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone;
}

/** Formats a time as ISO 8601 in the home's timezone, to the second, such as `2027-03-05T15:00:00+01:00`. */
export function formatTime(at: Instant, timeZone: string | undefined): string {
  const utc = Math.floor(at) * 1000;
  const named = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" }).format(utc);
  const [, offset = "+00:00"] = /GMT([+-]\d\d:\d\d)/.exec(named) ?? [];
  const ahead = -Date.parse(`1970-01-01T00:00${offset}`);
  return new Date(utc + ahead).toISOString().replace(".000Z", ahead === 0 ? "Z" : offset);
}
