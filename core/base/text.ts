import { closest, distance } from "fastest-levenshtein";
import { singleQuoted } from "./single-quoted.ts";

/** Shortens text to at most `length` characters, and marks the cut with an ellipsis. */
export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** Quotes a word if it needs that, so that a shell reads it as it is. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : singleQuoted(word);
}

/** Formats a value for a message: quoted, on one line, and short. */
export function show(value: unknown): string {
  return clip(JSON.stringify(value) ?? "nothing", 120);
}

/**
 * Joins items as "a, b and c". Intl.ListFormat gives the same text, but takes some 17 ms to load, which every start of
 * the hook or the command line could pay.
 */
export function formatList(items: readonly string[], conjunction: "and" | "or"): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${conjunction} ${items.at(-1)}`;
}

/** Formats "1 row" or "2 rows". */
export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Words an error about an unknown name: `unknown fact "presense". Did you mean "presence"?`. If no known name is close,
 * it lists the choices.
 */
export function unknownNameMessage(what: string, name: string, known: Iterable<string>): string {
  const choices = [...known];
  const message = `unknown ${what} ${show(name)}`;
  if (choices.length === 0) return message;
  const typed = name.slice(0, 200).toLowerCase();
  const nearest = closest(typed, choices);
  if (distance(typed, nearest) <= Math.max(1, typed.length / 3)) return `${message}. Did you mean "${nearest}"?`;
  return choices.length > 12 ? message : `${message}. Expected ${formatList(choices, "or")}`;
}

/**
 * Escapes the characters with which an agent's text could move the cursor, start a line or reorder what a person reads.
 * The escapes are JSON's own, so a line of JSON still parses to the same value.
 */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
