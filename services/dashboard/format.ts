import { printable } from "../../core/base/text.ts";
import { formatDuration, HOUR, type Instant, MINUTE, type Seconds } from "../../core/base/time.ts";

/** Formats an age or a countdown. It stops at zero, and turns to minutes early, so that the page does not tick for long. */
export function formatWholeSeconds(seconds: Seconds): string {
  const whole = Math.max(0, Math.floor(seconds));
  return whole >= 2 * MINUTE && whole < HOUR ? `${Math.floor(whole / MINUTE)} min` : formatDuration(whole);
}

/** Formats a short delay to two significant figures, in milliseconds if it is under a second. */
export const formatLatency = (seconds: Seconds) =>
  seconds < 1 ? `${Number((seconds * 1000).toPrecision(2))} ms` : `${Number(seconds.toPrecision(2))} s`;

/** Formats a time for the browser's locale. The date is left out if it is today's. */
export function formatTime(at: Instant): string {
  const date = new Date(at * 1000);
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? date.toLocaleTimeString() : date.toLocaleString([], { dateStyle: "short", timeStyle: "short" });
}

/** Turns an id into a label: `front_door` becomes "Front door". */
export const title = (id: string) => id.replaceAll(/[_-]/g, " ").replace(/^./, (first) => first.toUpperCase());

/**
 * Escapes the characters with which an agent's text could hide part of itself, or reorder the text around it.
 * Newlines and tabs are kept: they can do neither on a web page.
 */
export const escapeText = (text: string) => text.replace(/[^\n\t]+/g, printable);

export const formatValue = (value: unknown) => escapeText(typeof value === "string" ? value : JSON.stringify(value));
