// Reads and writes a shell's variables, and keeps a function's local ones apart from its caller's.

import { isWorkspaceVariable } from "../../hosts/index.ts";
import { isSecretVariable } from "../engine/path-classes.ts";
import { UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { noteVariable, readVariables } from "../engine/process.ts";
import { mayAbort, type Shell, type State } from "./state.ts";
import { eitherVariable, INHERITED, itemAt, type List, listOf, UNKNOWN, type Variable } from "./variable.ts";

/** These are kept among the variables, under names that no variable can have, so that branches merge them too. */
export const POSITIONAL = "@";
export const FOLDER_STACK = "~";
/** The name under which a caller's variable waits while a function's local one hides it. */
const hiddenName = (name: string, calls: number) => `${calls} ${name}`;

/** The attribute of a variable that is set for one command, as in `x=1 f`. Such a variable also hides another. */
export const TEMPORARY = "t";

export const DEFAULT_IFS = " \t\n";

/** The shell sets these itself, whatever was assigned to them. */
const AUTOMATIC_NUMBERS = /^([#?$!]|S?RANDOM|SECONDS|LINENO|E?UID|PPID|BASHPID|EPOCHSECONDS|OPTIND|PIPESTATUS)$/;
const AUTOMATIC = /^([-_]|BASH(_\w+)?|REPLY|OPTARG|MAPFILE|COPROC|FUNCNAME|DIRSTACK|OLDPWD|GROUPS|HISTCMD|EPOCH\w+)$/;
/** Any other variable that the call has not set is taken to be unset where it is given a default. */
const USUALLY_SET =
  /^(PATH|SHELL|SHLVL|TERM|LANG|LC_\w+|LOGNAME|HOSTNAME|(HOST|OS|MACH)TYPE|(SHELL|BASH)OPTS|OPTERR|PS\d|COMP_\w+)$/;
/** These are passed to programs without `export`, because the environment is likely to have exported them already. */
const USUALLY_EXPORTED = ["HOME", "TMPDIR", "PWD", "PYTHONPATH"];

export const plain = (list: List, attributes = ""): Variable => ({
  items: list.items,
  certain: list.certain,
  attributes,
});

function presetValue({ process }: Shell, name: string): string | undefined {
  const { paths } = process.trace;
  if (name === "HOME") return paths.home;
  if (name === "PWD") return process.cwds.length === 1 ? process.cwds[0] : ".";
  if (name === "TMPDIR") return paths.temporary[0];
  if (name === "USER") return UNKNOWN_SEGMENT;
  if (isWorkspaceVariable(name, paths.host)) return paths.workspace;
  return USUALLY_SET.test(name) ? UNKNOWN_TEXT : undefined;
}

/** Returns what is known of a variable, or nothing if only the environment could have set it. */
export function peek(shell: Shell, name: string): Variable | undefined {
  if (name === "BASH_SOURCE") return plain(listOf(shell.file));
  if (AUTOMATIC_NUMBERS.test(name)) return plain(listOf(UNKNOWN_SEGMENT));
  if (AUTOMATIC.test(name)) return UNKNOWN;
  const variable = shell.variables.get(name);
  const preset = variable ? undefined : presetValue(shell, name);
  return preset === undefined ? variable : plain(listOf(preset));
}

/** As `peek`, for a value that the script uses. An inherited secret is reported. */
export function lookUp(shell: Shell, name: string): Variable | undefined {
  const variable = peek(shell, name);
  if ((variable ?? INHERITED).mayBeInherited && isSecretVariable(name)) readVariables(shell.process, [name]);
  return variable;
}

export const positionalOf = (shell: Shell): List => shell.variables.get(POSITIONAL) ?? listOf();

/** Counts the work of copying or merging the shell's state, which a confined call's quick answer must allow for. */
export function spendOnState({ variables, functions, process: { trace } }: Shell): void {
  if (trace.paths.confined) trace.spend((variables.size + functions.size) / 16);
}

/** Replaces all that is known of a variable, without the checks of an assignment. */
export function store(shell: Shell, name: string, variable: Variable | undefined): void {
  spendOnState(shell);
  const variables = new Map(shell.variables);
  if (variable) variables.set(name, variable);
  else variables.delete(name);
  shell.variables = variables;
}

/** Sets a whole variable, as far as its attributes allow. */
export function assignList(shell: Shell, name: string, list: List): void {
  const before = shell.variables.get(name);
  const attributes = before?.attributes ?? "";
  noteVariable(shell.process, name, itemAt(list, 0) ?? "");
  if (attributes.includes("r")) {
    mayAbort(shell);
    store(shell, name, eitherVariable(before, plain(list, attributes)));
  } else store(shell, name, plain(/[luA]/.test(attributes) ? UNKNOWN : list, attributes));
}

/**
 * Makes a variable local to the function that is running. It starts unset, unless it is read-only or was set for this
 * call.
 */
export function makeLocal(shell: Shell, name: string): void {
  const hidden = hiddenName(name, shell.calls);
  if (shell.variables.has(hidden)) return;
  const outer = peek(shell, name) ?? INHERITED;
  store(shell, hidden, outer);
  const mayKeepValue = outer.attributes.includes("r") || outer.attributes.includes(TEMPORARY);
  const fresh = plain(listOf(), outer.attributes.includes("x") ? "x" : "");
  store(shell, name, mayKeepValue ? eitherVariable(outer, fresh) : fresh);
}

/** For a command that may reach past a local variable. Returns whether the variable of this name hides another. */
export function forgetHidden(shell: Shell, name: string): boolean {
  const hidden = [...shell.variables].filter(([key]) => key.endsWith(` ${name}`));
  for (const [key, variable] of hidden) store(shell, key, eitherVariable(variable, UNKNOWN));
  return hidden.length > 0 || Boolean(shell.variables.get(name)?.attributes.includes(TEMPORARY));
}

/** Returns the state that a function's caller sees: each local variable gives way to the one that it hid. */
export function withoutLocals(state: State, calls: number): State {
  const prefix = hiddenName("", calls);
  const variables = new Map(state.variables);
  for (const [key, outer] of state.variables) {
    if (!key.startsWith(prefix)) continue;
    variables.delete(key);
    if (outer === INHERITED) variables.delete(key.slice(prefix.length));
    else variables.set(key.slice(prefix.length), outer);
  }
  return { ...state, variables };
}

/**
 * The variables that a program gets. One that is not known to be exported may or may not reach it, and so is unknown.
 */
export function environmentOf({ variables }: Shell): Map<string, string> {
  const env = new Map<string, string>();
  for (const [name, variable] of variables) {
    if (!/^\w+$/.test(name) || name === "IFS" || (variable.mayBeInherited && isSecretVariable(name))) continue;
    const isPassed = variable.attributes.includes("x") || USUALLY_EXPORTED.includes(name);
    const isScalar = variable.items.length === 1 && !variable.attributes.includes("a");
    env.set(name, (isPassed && isScalar ? itemAt(variable, 0) : undefined) ?? UNKNOWN_TEXT);
  }
  return env;
}
