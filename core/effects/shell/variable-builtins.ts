// The builtins that declare, set and unset variables.

import { isExact, isGlob, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { noteVariable, readEnvironment } from "../engine/process.ts";
import { evaluateArithmetic } from "./arithmetic.ts";
import { addAttributes, appendText, assignArray, assignElement, checkName, forget } from "./assignments.ts";
import { type Builtin, type Invocation, readFlags } from "./builtin.ts";
import { DEFAULT_IFS, forgetHidden, lookUp, makeLocal, peek, plain, store } from "./scope.ts";
import { oneOf, perhaps, type Shell } from "./state.ts";
import { eitherVariable, INHERITED, itemAt, listOf, UNKNOWN, UNKNOWN_LIST } from "./variable.ts";

/** With no PATH, the shell looks for programs in the current folder. */
function noteUnset(shell: Shell, name: string): void {
  if (name === "PATH") noteVariable(shell.process, name, "");
}

function declareOne({ name: builtin, arrays }: Invocation, operand: string, letters: string, shell: Shell): void {
  const [, name = "", operator, value = ""] = /^(.*?)(?:(\+?=)(.*))?$/s.exec(operand) ?? [];
  if (!checkName(shell, name)) return;
  const isLocal = shell.calls > 0 && !letters.includes("g") && builtin !== "export" && builtin !== "readonly";
  if (isLocal) makeLocal(shell, name);
  if (isLocal && !operator) noteUnset(shell, name);
  const early = letters.replace(/[^aAilu]/g, "");
  if (early.includes("A") && peek(shell, name)?.attributes.includes("a"))
    shell.process.trace.notUnderstood("an indexed array that is declared associative");
  if (early) addAttributes(shell, name, early);

  const array = arrays.get(operand);
  // Text in brackets that is given to an array is expanded again, substitutions and all.
  const isArray = /[aA]/.test(peek(shell, name)?.attributes ?? "");
  if (!array && isArray && (value.startsWith("(") || value.includes(UNKNOWN_TEXT)))
    shell.process.trace.notUnderstood("an array that is declared from text");
  if (array) assignArray(shell, name, array, { append: operator === "+=" });
  else if (operator === "+=") appendText(shell, name, value);
  else if (operator) assignElement(shell, name, value);
  const late = letters.replace(/[^rx]/g, "");
  if (late) addAttributes(shell, name, late);
}

function declaration(known: string, implied = ""): Builtin {
  return (invocation, shell) => {
    const { flags, operands } = readFlags(invocation, shell, known);
    if (operands.length === 0) readEnvironment(shell.process);
    if (operands.length === 0 || (flags.has("p") && implied === "")) {
      for (const name of operands) if (checkName(shell, name)) lookUp(shell, name);
      return UNKNOWN_TEXT;
    }
    const letters = [...flags.keys(), implied].join("");
    for (const operand of operands) {
      const declare = () => declareOne(invocation, operand, letters, shell);
      // `local` fails outside a function, and `-g` sets the global variable even while a local one hides it.
      const isMisplaced = invocation.name === "local" && shell.calls === 0;
      const isHidden = flags.has("g") && forgetHidden(shell, operand.replace(/\+?=.*/s, ""));
      if (isMisplaced || isHidden || flags.has("p")) perhaps(shell, declare);
      else declare();
    }
    return "";
  };
}

const unset: Builtin = (invocation, shell) => {
  const { flags, operands } = readFlags(invocation, shell, "fv");
  const unsetFunction = (name: string) => {
    shell.functions = new Map(shell.functions).set(name, [undefined]);
  };
  for (const name of operands) {
    if (flags.has("f") && flags.has("v")) shell.process.trace.notUnderstood("unset with both -f and -v");
    else if (flags.has("f") && isExact(name) && !isGlob(name)) unsetFunction(name);
    else if (checkName(shell, name)) {
      noteUnset(shell, name);
      const before = peek(shell, name);
      // Unsetting a caller's local variable uncovers the one that it hid.
      const mayHaveValue = forgetHidden(shell, name) || before?.attributes.includes("r");
      store(shell, name, mayHaveValue ? eitherVariable(before, UNKNOWN) : plain(listOf()));
      // With no flag, a function goes only if no variable has its name.
      if (!flags.has("v") && shell.functions.has(name)) oneOf(shell, [() => unsetFunction(name), () => {}]);
    }
  }
};

/** What `read` puts in its one variable, which is known only if the input is one word on one line. */
function lineRead({ ownsInput }: Invocation, shell: Shell): string {
  const word = /^([^\s\\]+)\n?$/.exec(shell.process.stdin)?.[1];
  const separators = itemAt(peek(shell, "IFS") ?? INHERITED, 0) ?? DEFAULT_IFS;
  const isWhole = isExact(separators) && ![...separators].some((separator) => word?.includes(separator));
  return ownsInput && isWhole && word !== undefined ? word : UNKNOWN_TEXT;
}

const read: Builtin = (invocation, shell) => {
  const { flags, operands } = readFlags(invocation, shell, "rsa:d:n:N:p:t:u:");
  const array = flags.get("a");
  if (array !== undefined) assignArray(shell, array, UNKNOWN_LIST);
  // `-d ''` reads what `find -print0` writes, and that is modelled as a glob on a line.
  const readsLine = [...flags].every(
    ([flag, value]) => flag === "r" || (flag === "d" && value === "" && isGlob(shell.process.stdin)),
  );
  const value = readsLine && operands.length === 1 ? lineRead(invocation, shell) : UNKNOWN_TEXT;
  for (const name of operands) assignElement(shell, name, value);
};

const mapfile: Builtin = (invocation, shell) => {
  const [name] = readFlags(invocation, shell, "td:n:O:s:u:").operands;
  if (name !== undefined) assignArray(shell, name, UNKNOWN_LIST);
};

const printf: Builtin = ({ args: { items } }, shell) => {
  const [first = "", ...rest] = items;
  const isToVariable = first.startsWith("-v");
  const target = isToVariable ? first.slice(2) || (rest.shift() ?? "") : undefined;
  const args = isToVariable ? rest : items;
  const [format = "", ...values] = args[0] === "--" ? args.slice(1) : args;
  // `%n` assigns to the variable that its argument names, and an unknown format may hold one or be `-v`.
  const mayAssign = /%[^a-zA-Z%]*[hjlLtz]*n/.test(format.replaceAll("%%", "")) || format.includes(UNKNOWN_TEXT);
  if ((mayAssign && values.length > 0) || (isToVariable && /^-[^-]/.test(args[0] ?? "")))
    shell.process.trace.notUnderstood("printf with a format that may set a variable");
  if (target === undefined) return shell.process.exec(["printf", ...items], shell.process);
  forget(shell, target);
  return "";
};

/** `test -v 'a[$(cmd)]'` runs `cmd`. */
const test: Builtin = ({ name, args: { items } }, shell) => {
  for (const [at, item] of items.entries())
    if (items[at - 1] === "-v" && item !== "]" && !/^(!?=+)$/.test(item)) checkName(shell, item);
  return shell.process.exec([name, ...items], shell.process);
};

export const VARIABLE_BUILTINS: Record<string, Builtin> = {
  declare: declaration("aAgilprux"),
  typeset: declaration("aAgilprux"),
  local: declaration("aAilprux"),
  export: declaration("p", "x"),
  readonly: declaration("aAp", "r"),
  unset,
  read,
  mapfile,
  readarray: mapfile,
  printf,
  test,
  "[": test,
  getopts: (invocation, shell) => forget(shell, readFlags(invocation, shell, "").operands[1] ?? ""),
  let({ args }, shell) {
    for (const [at, expression] of args.items.entries()) {
      const evaluate = () => evaluateArithmetic(expression, shell);
      if (at === 0) evaluate();
      else perhaps(shell, evaluate);
    }
  },
};
