// What is known of one shell variable. Whatever cannot be followed for certain is unknown.

import { isCredential, isPersistent } from "../engine/path-classes.ts";
import { isExact, isGlob, UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "../engine/pattern.ts";

/** The words of a command, the elements of an array, or the positional parameters. */
export interface List {
  items: readonly string[];
  /** The position of the first item that may stand for any number of items, as a glob does. Infinity if none may. */
  certain: number;
}

/** A plain variable is a list of one item, and an unset variable is an empty list. */
export interface Variable extends List {
  /** The letters of `declare`'s flags: `x` for exported, `r` for read-only, and so on. */
  attributes: string;
  /** It may still have the value that it had in the environment. */
  mayBeInherited?: boolean;
  /** Its value is unknown, but is a number or empty, so arithmetic on it runs no command. */
  isNumber?: boolean;
}

/** Like `declare -u`, whose letter it borrows, this attribute makes whatever is assigned unknown. */
const UNFOLLOWED = "u";

export const listOf = (...items: string[]): List => ({ items, certain: Infinity });
export const UNKNOWN_LIST: List = { items: [UNKNOWN_TEXT], certain: 0 };
export const UNKNOWN: Variable = { ...UNKNOWN_LIST, attributes: "" };
export const INHERITED: Variable = { ...UNKNOWN, mayBeInherited: true, isNumber: true };

export const isIdentifier = (name: string) => /^[A-Za-z_]\w*$/.test(name);

/** Makes a list of arguments whose quoting is not known. Any glob or unknown value among them may be several. */
export function listOfArguments(items: readonly string[]): List {
  const first = items.findIndex((item) => item.includes(UNKNOWN_TEXT) || isGlob(item));
  return { items, certain: first < 0 ? Infinity : first };
}

/** Returns the item at a position, or nothing if the list is known to be shorter. */
export function itemAt({ items, certain }: List, position: number): string | undefined {
  const isLastPattern = position === certain && position === items.length - 1;
  return position < certain || isLastPattern ? items[position] : UNKNOWN_TEXT;
}

export function dropFirst({ items, certain }: List, count: number): List {
  return count > certain ? UNKNOWN_LIST : { items: items.slice(count), certain: certain - count };
}

export function concatenated(head: List, tail: List): List {
  return { items: [...head.items, ...tail.items], certain: Math.min(head.certain, head.items.length + tail.certain) };
}

const isOrdinaryName = (value: string) =>
  /^[^-./~*?[\s][^/*?[\s]*$/.test(value) &&
  !value.includes(UNKNOWN_TEXT) &&
  !isCredential(`/${value}`) &&
  !isPersistent(`/${value}`);

/** Returns a value that stands for both of these. */
export function eitherValue(one: string, other: string): string {
  if (one === other) return one;
  return isOrdinaryName(one) && isOrdinaryName(other) ? UNKNOWN_SEGMENT : UNKNOWN_TEXT;
}

export const isNumeric = ({ items, isNumber }: Variable) =>
  isNumber || items.every((item) => item === UNKNOWN_SEGMENT || (isExact(item) && /^-?\d*$/.test(item)));

/** Returns a variable that stands for both of these. A missing one is whatever the environment holds. */
export function eitherVariable(one = INHERITED, other = INHERITED): Variable {
  if (one === other) return one;
  const isSameShape = one.items.length === other.items.length && one.certain === other.certain;
  const list = isSameShape
    ? { items: one.items.map((item, at) => eitherValue(item, other.items[at] ?? UNKNOWN_TEXT)), certain: one.certain }
    : UNKNOWN_LIST;
  // Being exported or associative counts only if both are. Any other attribute counts if either has it.
  const isShared = (letter: string) => one.attributes.includes(letter) && other.attributes.includes(letter);
  const letters = new Set(one.attributes + other.attributes);
  if (!isShared("x")) letters.delete("x");
  if (!isShared("A") && letters.delete("A")) letters.add(UNFOLLOWED);
  return {
    ...list,
    attributes: [...letters].sort().join(""),
    mayBeInherited: one.mayBeInherited || other.mayBeInherited,
    isNumber: isNumeric(one) && isNumeric(other),
  };
}

export function isSameVariable(one: Variable | undefined, other: Variable | undefined): boolean {
  if (!one || !other || one === other) return one === other;
  return (
    one.certain === other.certain &&
    one.attributes === other.attributes &&
    !one.mayBeInherited === !other.mayBeInherited &&
    isNumeric(one) === isNumeric(other) &&
    one.items.length === other.items.length &&
    one.items.every((item, at) => item === other.items[at])
  );
}
