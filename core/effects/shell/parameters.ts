// `$name` and `${name…}`.
import type { ParameterDefaultOperation, ParameterExpansionPart, Word } from "unbash";
import { couldBe, isExact, isGlob, UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { evaluateArithmetic } from "./arithmetic.ts";
import { assignElement } from "./assignments.ts";
import { lookUp, peek, positionalOf } from "./scope.ts";
import { mayAbort, perhaps, type Shell } from "./state.ts";
import { eitherValue, INHERITED, isIdentifier, itemAt, type List, listOf, UNKNOWN_LIST } from "./variable.ts";

export interface Expansion {
  /** It is empty if the parameter is unset. */
  list: List;
  /** For all of a list: whether quotes keep its items apart (`@`) or join them (`*`). */
  joiner?: string;
}

/** Expands the words inside the braces, as text or for arithmetic. */
type Operands = Record<"value" | "number", (word: Word | undefined) => string>;

const single = (value: string | undefined): Expansion => ({ list: value === undefined ? listOf() : listOf(value) });
const isAll = (subscript: string | undefined) => subscript === "@" || subscript === "*";

/** `forNumber` is for arithmetic, where all that matters of an unknown number is that it is one. */
export function expandSimple(name: string, shell: Shell, forNumber: boolean): Expansion {
  if (isAll(name)) return { list: positionalOf(shell), joiner: name };
  if (/^\d+$/.test(name))
    return single(Number(name) === 0 ? shell.name : itemAt(positionalOf(shell), Number(name) - 1));
  const variable = lookUp(shell, name) ?? INHERITED;
  return single(forNumber && variable.isNumber ? UNKNOWN_SEGMENT : itemAt(variable, 0));
}

function expandElement(name: string, index: Word, shell: Shell, operands: Operands, forNumber: boolean): Expansion {
  const variable = lookUp(shell, name) ?? INHERITED;
  if (isAll(index.text)) return { list: variable, joiner: index.text };
  const isAssociative = variable.attributes.includes("A");
  const subscript = operands[isAssociative ? "value" : "number"](index);
  if (!isAssociative) evaluateArithmetic(subscript, shell);
  if (forNumber && variable.isNumber) return single(UNKNOWN_SEGMENT);
  if (/^(0|[1-9]\d*)$/.test(subscript)) return single(itemAt(variable, Number(subscript)));
  return single(variable.items.length > 1 ? variable.items.reduce(eitherValue) : UNKNOWN_TEXT);
}

export function expandParameter(
  part: ParameterExpansionPart,
  shell: Shell,
  operands: Operands,
  forNumber: boolean,
): Expansion {
  const { parameter: name, operation, prefix, index } = part;
  const { trace } = shell.process;
  const found = index ? expandElement(name, index, shell, operands, forNumber) : expandSimple(name, shell, forNumber);
  const unknown = { list: found.joiner ? UNKNOWN_LIST : listOf(UNKNOWN_TEXT), joiner: found.joiner };

  if (prefix === "!") {
    if (operation?.type === "Names") return { list: UNKNOWN_LIST, joiner: operation.operator };
    if (index && found.joiner && !operation) {
      const isAssociative = peek(shell, name)?.attributes.includes("A");
      return isAssociative ? unknown : { list: { items: [UNKNOWN_SEGMENT], certain: 0 }, joiner: found.joiner };
    }
    const [target = ""] = found.list.items;
    if (isIdentifier(target) && !found.joiner)
      return expandParameter(
        { ...part, parameter: target, prefix: undefined, index: undefined },
        shell,
        operands,
        forNumber,
      );
    trace.notUnderstood("a variable whose name is not known");
  }
  if (prefix === "#" && !operation) return single(UNKNOWN_SEGMENT);

  switch (operation?.type) {
    case undefined:
      return prefix ? unknown : found;
    case "Default":
      return withDefault(part, operation, found, shell, operands[forNumber ? "number" : "value"]) ?? unknown;
    case "Remove": {
      const pattern = perhaps(shell, () => operands.value(operation.operand));
      // Quotes and brackets change what a pattern matches, and are not followed.
      const isPlain =
        isExact(pattern) && !/[[\\]/.test(pattern) && !(isGlob(pattern) && /["'\\]/.test(operation.operand.text));
      const items = found.list.items.map((item) => trim(item, operation.operator, pattern));
      return isPlain ? { ...found, list: { ...found.list, items } } : unknown;
    }
    case "Slice":
      mayAbort(shell);
      for (const bound of [operation.offset, operation.length])
        perhaps(shell, () => evaluateArithmetic(operands.number(bound), shell));
      return unknown;
    case "Replace":
      perhaps(shell, () => [operation.pattern, operation.replacement].map(operands.value));
      return unknown;
    case "CaseModification":
      perhaps(shell, () => operands.value(operation.operand));
      return unknown;
    case "Transform":
    case "Names":
    case "Unknown":
      // `@P` runs the substitutions in the value.
      if (!/@[QULu]\}$/.test(part.text)) trace.notUnderstood(`the expansion ${part.text}`);
      return unknown;
  }
}

/** `${x:-y}` and its kin. Returns nothing if the result is unknown. */
function withDefault(
  { parameter: name, index }: ParameterExpansionPart,
  { operator, operand }: ParameterDefaultOperation,
  found: Expansion,
  shell: Shell,
  expand: Operands["value"],
): Expansion | undefined {
  const isInherited = isIdentifier(name) && peek(shell, name) === undefined;
  const value = found.list.items.join(" ");
  const isMissing = isInherited || found.list.items.length === 0 || (operator.startsWith(":") && value === "");
  const isKnown = isInherited
    ? !operator.includes("+")
    : !value.includes(UNKNOWN_TEXT) && found.list.certain === Infinity;
  const fallback = perhaps(shell, () => expand(operand));

  if (operator.includes("?")) return found;
  if (operator.includes("=") && (isMissing || !isKnown))
    assignElement(shell, name, isKnown && !index ? fallback : UNKNOWN_TEXT, index && UNKNOWN_TEXT);
  if (!isKnown) return operator.includes("+") || value.includes(UNKNOWN_TEXT) ? undefined : found;
  if (operator.includes("+") === isMissing) return operator.includes("+") ? single("") : found;
  // How quotes inside the braces split the result is not followed.
  return /["'\\]|\$\{?[@*]|\[[@*]\]/.test(operand.text) && /\s|^$/.test(fallback) ? undefined : single(fallback);
}

/** `${file%.*}` and its kin. */
function trim(value: string, operator: string, pattern: string): string {
  if (value.includes(UNKNOWN_TEXT) || value.length > 1000) return UNKNOWN_TEXT;
  const cuts = Array.from({ length: value.length + 1 }, (_, at) => at);
  const isPrefix = operator.startsWith("#");
  const matching = cuts.filter((at) => couldBe(pattern, isPrefix ? value.slice(0, at) : value.slice(at)));
  const cut = (operator === "#" || operator === "%%" ? matching[0] : matching.at(-1)) ?? (isPrefix ? 0 : value.length);
  const rest = isPrefix ? value.slice(cut) : value.slice(0, cut);
  // The stem of each file that a glob found is a name, and no longer all of them.
  return isGlob(rest) && rest !== value ? rest.replaceAll(/\*+/g, UNKNOWN_SEGMENT) : rest;
}
