// What a shell remembers from one command to the next, and how the states of two branches become one.
import type { ParsedScript, Function as ShellFunction, SyntaxNode } from "unbash";
import { UNKNOWN_TEXT } from "../engine/pattern.ts";
import type { Process } from "../engine/process.ts";
import { eitherVariable, isSameVariable, type Variable } from "./variable.ts";

const MAX_CWDS = 4;

/** The bodies that a function may have. `undefined` is among them if it may not be defined. */
type Definitions = readonly (ShellFunction["body"] | undefined)[];

/** These maps are replaced and never changed, so that a state can be kept without copying. */
interface Memory {
  variables: ReadonlyMap<string, Variable>;
  functions: ReadonlyMap<string, Definitions>;
  /** False after `exit`, `return`, `break` or `continue`. Later commands are still judged, but leave nothing behind. */
  isReachable: boolean;
}

/** A shell at one point of one branch. */
export interface State extends Memory {
  cwds: string[];
  /** How many writes the call had made by then. */
  writes: number;
}

export interface Trap {
  text: string;
  isOnlyAtExit: boolean;
  /** The states in which the trap could run. */
  states: State[];
}

export interface Shell extends Memory {
  process: Process;
  /** The call's own command line, if this is the shell that runs it. */
  commandLine?: string;
  /** `$0`. */
  name: string;
  /** `$BASH_SOURCE`: the file that holds the commands which are running, and the file that defined each function. */
  file: string;
  definedIn: Map<ShellFunction["body"], string>;
  /** The folders that the shell may still be in, if the last `cd` has failed. */
  strandedIn: string[];
  traps: Trap[];
  /** How many function calls are under way. */
  calls: number;

  /** The states in which control left early. Each list is merged back in where that control arrives. */
  exits: State[];
  /** After an error in an expansion, bash drops the rest of the line. */
  aborts: State[];
  /** Absent outside a function or a sourced file. */
  returns?: State[];
  /** Innermost last. */
  loops: { breaks: State[]; continues: State[] }[];

  /** Words hold commands and commands hold words, so these are fields and not imports. All three return the output. */
  run(node: SyntaxNode, shell: Shell): string;
  runText(text: string, shell: Shell): string;
  substitute(script: ParsedScript | undefined, shell: Shell): string;
}

export function stateOf({ variables, functions, isReachable, process }: Shell): State {
  return { variables, functions, isReachable, cwds: process.cwds, writes: process.trace.disk.writeCount() };
}

export function moveTo(shell: Shell, cwds: string[]): void {
  const distinct = [...new Set(cwds)];
  shell.process = { ...shell.process, cwds: distinct.length > MAX_CWDS ? [UNKNOWN_TEXT] : distinct };
}

/** Allows for the last `cd` having failed. */
export function settleCwd(shell: Shell): void {
  if (shell.strandedIn.length > 0) moveTo(shell, [...shell.process.cwds, ...shell.strandedIn]);
  shell.strandedIn = [];
}

function mergeMaps<Value>(
  one: ReadonlyMap<string, Value>,
  other: ReadonlyMap<string, Value>,
  merge: (one: Value | undefined, other: Value | undefined) => Value,
): ReadonlyMap<string, Value> {
  if (one === other) return one;
  const names = new Set([...one.keys(), ...other.keys()]);
  return new Map([...names].map((name) => [name, merge(one.get(name), other.get(name))]));
}

const eitherFunction = (one: Definitions = [undefined], other: Definitions = [undefined]) => [
  ...new Set([...one, ...other]),
];

/** Returns a state that holds only what is true of both. */
export function eitherState(one: State, other: State): State {
  if (one.isReachable !== other.isReachable) return one.isReachable ? one : other;
  return {
    variables: mergeMaps(one.variables, other.variables, eitherVariable),
    functions: mergeMaps(one.functions, other.functions, eitherFunction),
    isReachable: one.isReachable,
    cwds: [...new Set([...one.cwds, ...other.cwds])],
    writes: Math.min(one.writes, other.writes),
  };
}

/** Carries on from any one of these states. The first is taken to be the likely one. */
export function resume(shell: Shell, states: State[]): void {
  const { variables, functions, isReachable, cwds, writes } = states.reduce(eitherState);
  Object.assign(shell, { variables, functions, isReachable });
  moveTo(shell, cwds);
  shell.process.trace.disk.doubtWritesSince(writes);
}

/** Runs exactly one of these branches, and keeps only what is known whichever it is. */
export function oneOf(shell: Shell, branches: (() => unknown)[]): void {
  const before = stateOf(shell);
  const after = branches.map((branch) => {
    resume(shell, [before]);
    branch();
    return stateOf(shell);
  });
  resume(shell, after);
}

/** Runs commands that may or may not run, and keeps only what is known either way. */
export function perhaps<Result>(shell: Shell, branch: () => Result): Result {
  const before = stateOf(shell);
  const result = branch();
  resume(shell, [stateOf(shell), before]);
  return result;
}

/** Compares variables, functions and the likely folder. */
export function isSameState(one: State, other: State): boolean {
  const isSameMap = <Value>(
    ours: ReadonlyMap<string, Value>,
    theirs: ReadonlyMap<string, Value>,
    isSame: (ours: Value, theirs: Value | undefined) => boolean,
  ) =>
    ours === theirs || (ours.size === theirs.size && [...ours].every(([key, value]) => isSame(value, theirs.get(key))));
  const isSameFunction = (ours: Definitions, theirs: Definitions = []) =>
    ours.length === theirs.length && ours.every((body) => theirs.includes(body));
  return (
    one.cwds[0] === other.cwds[0] &&
    isSameMap(one.variables, other.variables, isSameVariable) &&
    isSameMap(one.functions, other.functions, isSameFunction)
  );
}

/** Notes that bash may drop the rest of the line here. */
export const mayAbort = (shell: Shell) => void shell.aborts.push(stateOf(shell));
