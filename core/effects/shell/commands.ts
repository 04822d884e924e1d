// Runs one simple command: assignments, a function, a builtin or a program.
import type { Assignment, Command, Function as ShellFunction } from "unbash";
import { isExact, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { evaluateArithmetic } from "./arithmetic.ts";
import { addAttributes, appendText, assignArray, assignElement } from "./assignments.ts";
import type { Invocation } from "./builtin.ts";
import { BUILTINS } from "./builtins.ts";
import { givesInput, redirecting } from "./redirects.ts";
import { environmentOf, makeLocal, POSITIONAL, peek, plain, store, TEMPORARY, withoutLocals } from "./scope.ts";
import { oneOf, perhaps, resume, type Shell, stateOf } from "./state.ts";
import { concatenated, dropFirst, eitherVariable, type List, listOf, UNKNOWN_LIST } from "./variable.ts";
import { expand, fieldsOf } from "./words.ts";

const MAX_DEPTH = 12;
/** In a POSIX shell, an assignment before one of these stays in force after it. */
const SPECIAL_BUILTINS = /^([.:]|source|break|continue|eval|exec|exit|export|readonly|return|set|shift|trap|unset)$/;

export function isTooDeep({ process }: Shell): boolean {
  if (process.depth > MAX_DEPTH) process.trace.notUnderstood("commands that start each other without end");
  return process.depth > MAX_DEPTH;
}

function elementsOf({ name, value }: Assignment, shell: Shell): List | undefined {
  if (value.type === "Word") return undefined;
  const keyed = value.elements.filter(({ text }) => text.startsWith("["));
  if (keyed.length === 0) return fieldsOf(value.elements, shell);
  for (const element of value.elements) {
    const subscript = /^\[(.*)\]\+?=/s.exec(expand(element, shell, "number"))?.[1];
    if (subscript !== undefined && !peek(shell, name)?.attributes.includes("A")) evaluateArithmetic(subscript, shell);
  }
  return UNKNOWN_LIST;
}

function assign(assignment: Assignment, shell: Shell): void {
  const { name, value, index, append } = assignment;
  const elements = elementsOf(assignment, shell);
  const text = value.type === "Word" ? expand(value, shell) : "";
  const subscript = index && expand(index, shell, "number");
  if (subscript !== undefined && !peek(shell, name)?.attributes.includes("A")) evaluateArithmetic(subscript, shell);
  if (elements) assignArray(shell, name, elements, { append });
  else if (append && !index) appendText(shell, name, text);
  else assignElement(shell, name, text, subscript);
}

/** Expands a command's words. An array that is given to `local` or its kin is set aside under its argument. */
function wordsOf({ name, args }: Command, shell: Shell) {
  const arrays = new Map<string, List>();
  const items: string[] = [];
  let certain = Infinity;
  for (const word of name ? [name, ...args] : args) {
    let fields: List;
    if (word.type === "Word") fields = fieldsOf([word], shell);
    else {
      const target = `${word.name}${word.index ? `[${expand(word.index, shell)}]` : ""}${word.append ? "+=" : "="}`;
      const argument = target + (word.value.type === "Word" ? expand(word.value, shell) : `(${arrays.size})`);
      const elements = elementsOf(word, shell);
      if (elements) arrays.set(argument, elements);
      fields = listOf(argument);
    }
    // An unknown value that is not quoted may be more arguments than one, so programs are given a second unknown
    // argument. A confined call is judged only by what it is seen to do.
    const maySplit = fields.certain < Infinity && fields.items.some((item) => item.includes(UNKNOWN_TEXT));
    if (maySplit && !shell.process.trace.paths.confined) fields = concatenated(fields, UNKNOWN_LIST);
    certain = Math.min(certain, items.length + fields.certain);
    for (const item of fields.items) items.push(item);
  }
  return { words: { items, certain }, arrays };
}

export function runCommand(command: Command, shell: Shell, { ownsInput = false } = {}): string {
  const { words, arrays } = wordsOf(command, shell);
  const assignments = command.prefix.filter((item) => item.type === "Assignment");
  const assignAll = () => {
    for (const assignment of assignments) assign(assignment, shell);
    return "";
  };
  if (words.items.length === 0) {
    // Shells differ in whether these assignments come before the redirections.
    if (command.redirects.length > 0) perhaps(shell, assignAll);
    return redirecting(command.redirects, shell, assignAll);
  }

  const printed = redirecting(command.redirects, shell, () => {
    const [name = ""] = words.items;
    const earlier = new Map(assignments.map(({ name }) => [name, shell.variables.get(name)]));
    assignAll();
    for (const variable of earlier.keys()) addAttributes(shell, variable, `x${TEMPORARY}`);
    const during = shell.variables;
    const output = dispatch(words, { arrays, ownsInput: ownsInput || givesInput(command.redirects) }, shell);

    for (const [variable, before] of earlier) {
      const after = shell.variables.get(variable);
      const mayStay = SPECIAL_BUILTINS.test(name) || shell.functions.has(name) || after !== during.get(variable);
      store(shell, variable, mayStay ? eitherVariable(before, after) : before);
    }
    return output;
  });
  // After `exec <file`, the shell itself reads from there.
  if (words.items.at(-1) === "exec" && givesInput(command.redirects))
    shell.process = { ...shell.process, stdin: UNKNOWN_TEXT };
  return printed;
}

type Context = Pick<Invocation, "arrays" | "ownsInput">;

function dispatch(words: List, context: Context, shell: Shell): string {
  const [name = ""] = words.items;
  const outputs = new Set<string>();
  const branches = (shell.functions.get(name) ?? [undefined]).map(
    (body) => () =>
      outputs.add(body ? callFunction(body, dropFirst(words, 1), shell) : runOther(words, context, shell)),
  );
  if (branches.length === 1) branches[0]?.();
  else oneOf(shell, branches);
  return outputs.size === 1 ? [...outputs].join("") : UNKNOWN_TEXT;
}

/** Runs a builtin or a program. */
function runOther(words: List, context: Context, shell: Shell): string {
  const [name = "", second = ""] = words.items;
  if (name === "builtin" || name === "command") {
    const skipped = second === "--" || (name === "command" && second === "-p") ? 2 : 1;
    const next = words.items[skipped] ?? "";
    if (
      /^(builtin|command|exec)$/.test(next) ||
      BUILTINS.has(next) ||
      (name === "builtin" && /^(echo|pwd|true)$/.test(next))
    )
      return runOther(dropFirst(words, skipped), context, shell);
  }
  const builtin = isExact(name) ? BUILTINS.get(name) : undefined;
  if (builtin) return deeper(shell, () => builtin({ ...context, name, args: dropFirst(words, 1) }, shell) ?? "");
  const output = shell.process.exec([...words.items], { ...shell.process, env: environmentOf(shell) });
  // With no program, `exec` redirects the shell itself, so what goes to its files is whatever is printed from now on.
  return name === "exec" && words.items.length === 1 ? UNKNOWN_TEXT : output;
}

function deeper(shell: Shell, body: () => string): string {
  const { depth } = shell.process;
  shell.process = { ...shell.process, depth: depth + 1 };
  const output = isTooDeep(shell) ? UNKNOWN_TEXT : body();
  shell.process = { ...shell.process, depth };
  return output;
}

function callFunction(body: ShellFunction["body"], args: List, shell: Shell): string {
  const { returns, aborts, loops, calls, file } = shell;
  const inner: Required<Pick<Shell, "returns" | "aborts">> = { returns: [], aborts: [] };
  Object.assign(shell, inner, { loops: [], calls: calls + 1, file: shell.definedIn.get(body) ?? file });
  makeLocal(shell, POSITIONAL);
  store(shell, POSITIONAL, plain(args));

  const output = deeper(shell, () => shell.run(body, shell));
  resume(
    shell,
    [stateOf(shell), ...inner.returns].map((state) => withoutLocals(state, calls + 1)),
  );
  for (const state of inner.aborts) aborts.push(withoutLocals(state, calls + 1));
  Object.assign(shell, { returns, aborts, loops, calls, file });
  return output;
}
