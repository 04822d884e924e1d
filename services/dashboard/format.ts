import { capitalise } from "../../core/base/action-words.ts";
import { timezoneName } from "../../core/base/dates.ts";
import { printable } from "../../core/base/text.ts";
import { formatDuration, HOUR, type Instant, MINUTE, type Seconds } from "../../core/base/time.ts";
import { gatewayNow } from "./api.ts";

/** Formats an age or a countdown. It stops at zero, and turns to minutes early, so that the page does not tick for long. */
export function formatWholeSeconds(seconds: Seconds): string {
  const whole = Math.max(0, Math.floor(seconds));
  return whole >= 2 * MINUTE && whole < HOUR ? `${Math.floor(whole / MINUTE)} min` : formatDuration(whole);
}

/** Formats a short delay to two significant figures, in milliseconds if it is under a second. */
export const formatLatency = (seconds: Seconds) =>
  seconds < 1 ? `${Number((seconds * 1000).toPrecision(2))} ms` : `${Number(seconds.toPrecision(2))} s`;

/** The home's timezone. Every time on the page is in it, wherever the phone is. */
let timeZone: string | undefined;

export function setHomeTimezone(name: string | undefined): void {
  timeZone = name;
}

/** Names the home's timezone for a person, such as "America/New York". */
export const homeTimezone = () => timezoneName(timeZone).replaceAll("_", " ");

/** By timezone and options. A formatter is slow to create, and a list formats hundreds of times. */
const formats = new Map<string, Intl.DateTimeFormat>();

function formatInHome(at: Instant, options: Intl.DateTimeFormatOptions, locale?: string): string {
  const key = JSON.stringify([timeZone, options, locale]);
  const format = formats.get(key) ?? new Intl.DateTimeFormat(locale, { ...options, timeZone });
  formats.set(key, format);
  return format.format(at * 1000);
}

/** The date in the home, such as `2027-03-05`, as a date field and the operations take it. Sweden writes dates so. */
export const isoDate = (at: Instant) => formatInHome(at, { dateStyle: "short" }, "sv-SE");

/** Formats the time of day in the home, such as "15:04". It has 24 hours in every browser, as policies and the digest do. */
export const formatClock = (at: Instant) =>
  formatInHome(at, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" }, "en-GB");

/** Formats the day in the home, such as "Fri 5 Mar". The year is left out if it is this one. */
export function formatDay(at: Instant): string {
  const isThisYear = isoDate(at).slice(0, 4) === isoDate(gatewayNow()).slice(0, 4);
  return formatInHome(at, {
    weekday: "short",
    day: "numeric",
    month: "short",
    year: isThisYear ? undefined : "numeric",
  });
}

/** Formats a time in the home, such as "Fri 5 Mar, 15:04". The day is left out if it is today. */
export const formatTime = (at: Instant) =>
  isoDate(at) === isoDate(gatewayNow()) ? formatClock(at) : `${formatDay(at)}, ${formatClock(at)}`;

/** Turns an id into a label: `front_door` becomes "Front door". */
export const title = (id: string) => capitalise(id.replaceAll(/[_-]/g, " "));

/**
 * Escapes the characters with which an agent's text could hide part of itself, or reorder the text around it.
 * Newlines and tabs are kept: they can do neither on a web page.
 */
export const escapeText = (text: string) => text.replace(/[^\n\t]+/g, printable);

/** Puts an agent's text on one line, and cuts it short, so that it cannot make a card tall. */
export function oneLine(text: string, limit = 200): string {
  const characters = [...text.trim().replace(/\s+/g, " ")];
  return escapeText(characters.slice(0, limit).join("")) + (characters.length > limit ? "…" : "");
}
