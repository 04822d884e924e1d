// Turns a program's table and its arguments into effects.
import { interpreterFor } from "../danger/unknown-programs.ts";
import { UNKNOWN_TEXT } from "../engine/pattern.ts";
import { type Process, touch, within } from "../engine/process.ts";
import type { TouchOptions } from "../engine/touch-options.ts";
import { flagTables, readArguments } from "./arguments.ts";
import { screen, screenText, textOfList } from "./screen.ts";
import {
  type Call,
  commandLine,
  type Flag,
  type FlagKind,
  type OperandRole,
  type ProgramSpec,
  type Word,
} from "./spec.ts";

/** The value of a flag is judged as an operand in this role would be. */
const VALUE_ROLES: Record<Exclude<FlagKind, "lists" | "runs">, OperandRole> = {
  switch: "value",
  optional: "value",
  maybe: "value",
  value: "value",
  text: "text",
  pair: "text",
  patterns: "text",
  command: "command",
  names: "names",
  reads: "read",
  writes: "write",
  folder: "traced",
  traced: "traced",
};

/** Words of these kinds are free text, or have been judged by the program that they were passed to. */
const NOT_PATHS = ["text", "pair", "patterns", "command"];

/** Records what a program would do with these arguments, and returns its output. */
export function traceProgram(spec: ProgramSpec, name: string, args: string[], process: Process, parent?: Call): string {
  if (spec.isTool && !parent) process.trace.add("run", name);
  if (onlyAsksForHelp(spec, args, parent)) return UNKNOWN_TEXT;
  const [output = UNKNOWN_TEXT, ...others] = readArguments(spec, name, args).map((call) =>
    spec.subcommands
      ? traceSubcommand(spec, { ...call, parent }, process)
      : traceCall(spec, { ...call, parent }, process),
  );
  return others.every((other) => other === output) ? output : UNKNOWN_TEXT;
}

/** No table needs to list these flags. A program that does real work even then lists them itself. */
function onlyAsksForHelp(spec: ProgramSpec, [flag = "", ...rest]: string[], parent?: Call): boolean {
  // To a small utility or a shell, -h often means something else.
  const flags = ["--help", "--version", ...(spec.isTool || spec.subcommands || parent ? ["-h"] : [])];
  return flags.includes(flag) && rest.length === 0 && !flagTables(spec)[0]?.has(flag);
}

function traceSubcommand(spec: ProgramSpec, call: Call, outer: Process): string {
  const { subcommands = {}, otherwise } = spec;
  const [verb = "", ...rest] = call.operands;
  // After a flag that is not listed, the first operand may be that flag's value.
  const isCertain = call.unlisted.length === 0;
  const subcommand = Object.hasOwn(subcommands, verb) && (isCertain || !otherwise) ? subcommands[verb] : undefined;
  if (!subcommand && otherwise) return traceProgram(otherwise, call.name, call.args, outer, call);

  const process = traceFlags(spec, call, outer);
  spec.trace?.(call, process);
  if (!subcommand && call.operands.length > 0) process.trace.notUnderstood(`${call.name} ${verb}`);
  if (!subcommand || !isCertain) screenAll(process, call.args);
  return subcommand ? traceProgram(subcommand, `${call.name} ${verb}`, rest, process, call) : UNKNOWN_TEXT;
}

/** After a flag that is not listed, an interpreter's first operand may be that flag's value, and not the script. */
function withoutFlagValue(call: Call): Call {
  const [first = "", ...rest] = call.operands;
  const script = rest.findIndex((word) => !word.startsWith("-"));
  const isValue = call.unlisted.length > 0 && !/^(python|node|(ba)?sh)/.test(first) && !interpreterFor(first);
  return isValue && interpreterFor(rest[script] ?? "") ? { ...call, operands: rest.slice(script) } : call;
}

function traceCall(spec: ProgramSpec, given: Call, outer: Process): string {
  const call = outer.trace.paths.confined && spec.inOrder && given.name !== "timeout" ? withoutFlagValue(given) : given;
  const countBefore = outer.trace.notUnderstoodCount();
  if (spec.effect) outer.trace.add(spec.effect, commandLine(call), spec.details);
  spec.before?.(call, outer);
  const process = traceFlags(spec, call, outer);
  traceOperands(spec, call, process);
  const output = spec.trace?.(call, process) ?? spec.prints ?? UNKNOWN_TEXT;

  if (call.unlisted.length > 0) screenAll(process, call.args);
  else if (process.trace.notUnderstoodCount() > countBefore) {
    const isText = ({ flag }: Word) => NOT_PATHS.includes(flag?.kind ?? spec.operands);
    screenAll(
      process,
      call.words.flatMap((word) => (isText(word) ? [] : word.values)),
    );
  }
  return output;
}

/** For a call that is not understood, in which any word may be a file that the program opens. */
export function screenAll(process: Process, words: string[]): void {
  for (const word of words) screen(process, word, { followLinks: true });
}

/** Records what the flags do, and returns the process in the folder that they choose. */
function traceFlags(spec: ProgramSpec, call: Call, outer: Process): Process {
  const folders = call.words.flatMap(({ flag, values }) => (flag?.kind === "folder" ? values : []));
  const process = folders.reduce(within, outer);
  const { trace } = process;

  for (const flag of call.unlisted)
    trace.notUnderstood(`${call.name} with ${flag}, a flag that Skillguard does not know; try the call without it`);
  for (const { flag, values } of call.words)
    if (flag) for (const value of values) traceValue(flag, value, call, process);
  if (folders.length > 0) screen(process, ".");
  if (spec.responseFiles)
    for (const arg of call.args) if (/^@./s.test(arg)) traceList(`${call.name} ${arg}`, arg.slice(1), process);

  // A word that is only known at run time may turn out to be a flag.
  const couldBeFlag = call.operands.slice(0, call.beforeDashes).some((operand) => operand.startsWith(UNKNOWN_TEXT));
  if (couldBeFlag && !spec.inOrder && !spec.subcommands && spec.syntax !== "none" && canRunPrograms(spec))
    trace.notUnderstood(`${call.name} with an argument that is not known beforehand; put -- before it`);
  return process;
}

const canRunPrograms = (spec: ProgramSpec) => [spec.flags ?? []].flat().some(({ runs }) => runs !== undefined);

function traceValue(flag: Flag, value: string, { name }: Call, process: Process): void {
  const what = `${name} ${flag.spellings[0]}`;
  if (flag.kind === "lists") traceList(what, value, process);
  else if (flag.kind === "runs") {
    process.trace.notUnderstood(`${what}, which can run another program`);
    screenAll(process, value.split(/\s+/));
  } else traceWord(VALUE_ROLES[flag.kind], value, process);
}

function traceList(what: string, file: string, process: Process): void {
  process.trace.notUnderstood(`${what}, which takes further files from a list; name them on the command line`);
  touch(process, "read", file);
  screenAll(process, textOfList(process, file).split(/[\s\0"']+/));
}

function traceOperands(spec: ProgramSpec, call: Call, process: Process): void {
  const [, role = spec.operands] = Object.entries(spec.operandsWith ?? {}).find(([flags]) => call.has(flags)) ?? [];
  const operands = call.operands.length === 0 && spec.defaultsToHere ? ["."] : call.operands;
  const how = { recursive: spec.recursive === true || call.has(spec.recursive ?? ""), selective: spec.selective };
  for (const [at, operand] of operands.entries()) {
    const isLast = at > 0 && at === operands.length - 1;
    traceWord((isLast && spec.lastOperand) || role, operand, process, how);
  }
}

function traceWord(role: OperandRole, word: string, process: Process, how: TouchOptions = {}): void {
  if (role === "value") screen(process, word);
  else if (role === "text") screenText(process, word);
  else if (role === "names") touch(process, "read", word, { namesOnly: true });
  else if (role !== "traced" && role !== "command") touch(process, role, word, how);
}
