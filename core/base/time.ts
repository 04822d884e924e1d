/** Seconds since the Unix epoch, with a fraction. Every time in Skillguard has this unit. */
export type Instant = number;
export type Seconds = number;

export const MINUTE = 60;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS: Record<string, Seconds> = { ms: 0.001, s: 1, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };
const TERM = /(\d+(?:\.\d+)?) ?(ms|[smhdw]) ?/g;

/** Parses a duration such as `30s` or `1h30m`. A bare number could be seconds or minutes, so it is not a duration. */
export function parseDuration(text: string): Seconds | undefined {
  if (text === "" || text.length > 40 || text.replace(TERM, "") !== "") return undefined;
  const terms = [...text.matchAll(TERM)].map(([, amount, unit = ""]) => Number(amount) * (UNITS[unit] ?? 0));
  return terms.reduce((sum, term) => sum + term);
}

/** The error message for text that is not a duration. */
export const DURATION_FORM = "must be a duration above zero with a unit, such as 500ms, 30s, 5m, 2h or 7d";

/** Formats a duration for a person, in one rounded unit: "2.5 s", "20 min", "4 days". */
export function formatDuration(seconds: Seconds): string {
  if (seconds < 10) return `${Number(seconds.toFixed(2))} s`;
  if (seconds < 15 * MINUTE) return `${Number(seconds.toFixed(seconds < MINUTE ? 1 : 0))} s`;
  if (seconds < 3 * HOUR) return `${Math.round(seconds / MINUTE)} min`;
  if (seconds < 3 * DAY) return `${Math.round(seconds / HOUR)} h`;
  return `${Math.round(seconds / DAY)} days`;
}

/** Formats a duration without rounding it: "24 h", "1 h 5 min 30 s". It is for a limit, or a wait that must be long enough. */
export function formatExactDuration(seconds: Seconds): string {
  const days = seconds < 3 * DAY ? 0 : Math.floor(seconds / DAY);
  const amounts = {
    days,
    h: Math.floor((seconds - days * DAY) / HOUR),
    min: Math.floor((seconds % HOUR) / MINUTE),
    s: Number((seconds % MINUTE).toFixed(3)),
  };
  const terms = Object.entries(amounts).flatMap(([unit, amount]) => (amount > 0 ? `${amount} ${unit}` : []));
  return terms.join(" ") || "0 s";
}

/** Formats a time as ISO 8601 in UTC, to the second. */
export function formatInstant(at: Instant): string {
  return new Date(at * 1000).toISOString().replace(/\.\d+Z$/, "Z");
}
