// Shell arithmetic. Its result is only ever "a number", but it can assign variables, fail, and run commands:
// bash evaluates the value of each variable that it meets, and runs `cmd` if that value is `a[$(cmd)]`.
import { UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { assignList, lookUp, peek, store } from "./scope.ts";
import { mayAbort, perhaps, type Shell } from "./state.ts";
import { eitherVariable, isNumeric, listOf, UNKNOWN } from "./variable.ts";

const MAX_DEPTH = 8;

/** A variable, with the operator that assigns to it if there is one. Hexadecimal digits follow a digit or a `#`. */
const VARIABLE = /(\+\+|--)?\s*(?<![\w#])([A-Za-z_]\w*)\s*(\[|\+\+|--|(?:[-+*/%&|^]|<<|>>)?=(?!=))?/g;
const OPERAND = String.raw`(?:[A-Za-z_]\w*|0|[1-9]\d*)`;
/** Sums, comparisons and counters, without spaces. Anything else may be a division by zero or a syntax error. */
const CANNOT_FAIL = new RegExp(
  String.raw`^(?:[A-Za-z_]\w*(?:\+\+|--)|(?:[A-Za-z_]\w*[-+]?=)?-?${OPERAND}(?:(?:[-+*]|[<>]=?|[=!]=)${OPERAND}|[/%][1-9]\d*)*)$`,
);

/** Evaluates an expression whose `$` expansions have been made. */
export function evaluateArithmetic(expression: string, shell: Shell, depth = 0): void {
  const { trace } = shell.process;
  trace.spend();
  // A name that is put together from pieces could be any variable's.
  const isUnknown =
    expression.includes(UNKNOWN_TEXT) ||
    new RegExp(`[A-Za-z_]${UNKNOWN_SEGMENT}|${UNKNOWN_SEGMENT}[A-Za-z_]`).test(expression);
  if (isUnknown || /[$`]/.test(expression) || depth > MAX_DEPTH) {
    trace.notUnderstood("arithmetic on text that is not known to be a number, which can run commands");
    return;
  }
  const text = expression.replaceAll(UNKNOWN_SEGMENT, "0");
  const isSimple = text.trim() === "" || CANNOT_FAIL.test(text.replace(/\s*([^\w\s])\s*/g, "$1").trim());
  if (!isSimple) mayAbort(shell);

  for (const [, before, name = "", after] of text.matchAll(VARIABLE)) {
    const variable = after === "=" && isSimple ? undefined : lookUp(shell, name);
    if (variable && !isNumeric(variable)) {
      mayAbort(shell);
      for (const value of variable.items) perhaps(shell, () => evaluateArithmetic(value, shell, depth + 1));
    }
    if (after === "[") {
      // Which element is assigned, if any, is not followed.
      if (/[^=!<>]=(?!=)|<<=|>>=|\+\+|--/.test(text))
        store(shell, name, eitherVariable(peek(shell, name), { ...UNKNOWN, isNumber: true }));
    } else if (before || after) {
      const assign = () =>
        assignList(shell, name, listOf(UNKNOWN_SEGMENT, ...(peek(shell, name)?.items.slice(1) ?? [])));
      if (isSimple && (!variable || isNumeric(variable))) assign();
      else perhaps(shell, assign);
    }
  }
}
