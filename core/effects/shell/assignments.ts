// Gives a variable a value that has already been expanded.
import { UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { evaluateArithmetic } from "./arithmetic.ts";
import { assignList, lookUp, peek, store } from "./scope.ts";
import type { Shell } from "./state.ts";
import {
  concatenated,
  eitherValue,
  INHERITED,
  isIdentifier,
  itemAt,
  type List,
  listOf,
  UNKNOWN_LIST,
} from "./variable.ts";

const attributesOf = (shell: Shell, name: string) => peek(shell, name)?.attributes ?? "";

/** A variable that is declared with `-i` evaluates whatever it is given. */
function converted(shell: Shell, name: string, value: string): string {
  if (!attributesOf(shell, name).includes("i")) return value;
  evaluateArithmetic(value, shell);
  // The attribute may have been given in a branch that did not run.
  return eitherValue(UNKNOWN_SEGMENT, value);
}

/** Whether a builtin can be followed in using this name. A subscript in it could run a command. */
export function checkName(shell: Shell, name: string): boolean {
  if (!isIdentifier(name)) shell.process.trace.notUnderstood(`a variable whose name is not a plain one: ${name}`);
  return isIdentifier(name);
}

export function addAttributes(shell: Shell, name: string, letters: string): void {
  const variable = peek(shell, name) ?? INHERITED;
  store(shell, name, { ...variable, attributes: [...new Set(variable.attributes + letters)].sort().join("") });
}

/** Assigns `name=value` or `name[subscript]=value`. With no subscript, an array's first element is set. */
export function assignElement(shell: Shell, name: string, given: string, subscript?: string): void {
  if (!checkName(shell, name)) return;
  const value = converted(shell, name, given);
  const { items = [], certain = Infinity, attributes = "" } = shell.variables.get(name) ?? {};
  if (subscript !== undefined) assignArray(shell, name, UNKNOWN_LIST);
  else if (!attributes.includes("a")) assignList(shell, name, listOf(value));
  else assignList(shell, name, certain === 0 ? UNKNOWN_LIST : { items: items.toSpliced(0, 1, value), certain });
}

export function appendText(shell: Shell, name: string, value: string): void {
  const before = itemAt(lookUp(shell, name) ?? INHERITED, 0) ?? "";
  assignElement(shell, name, shell.process.trace.counted(before + value));
}

export function assignArray(shell: Shell, name: string, given: List, { append = false } = {}): void {
  if (!checkName(shell, name)) return;
  const list = { ...given, items: given.items.map((item) => converted(shell, name, item)) };
  const whole = append ? concatenated(lookUp(shell, name) ?? INHERITED, list) : list;
  shell.process.trace.spend(whole.items.length / 20);
  assignList(shell, name, whole);
  addAttributes(shell, name, "a");
}

/** Sets a variable to a value that cannot be known, as some builtins do. */
export const forget = (shell: Shell, name: string) => assignElement(shell, name, UNKNOWN_TEXT);
