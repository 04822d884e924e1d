// What programs do. A program or a flag that no table lists is not understood.
// That refuses a call which has no sandbox. A confined call is searched further, by ../danger.

import { applyRules } from "../danger/command-lines.ts";
import { DECODED_OUTPUT, decodes } from "../danger/concealment.ts";
import { ENDLESS_OUTPUT, isEndlessDevice } from "../danger/exhaustion.ts";
import {
  guessAtProgram,
  guessFromArguments,
  interpreterFor,
  traceOtherInterpreter,
} from "../danger/unknown-programs.ts";
import { RUNS_GENERATED } from "../effect.ts";
import { baseName, isExact, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { JUNK_OUTPUT, locateScript, type Process, pathIn } from "../engine/process.ts";
import { PROGRAMS } from "./catalog.ts";
import { interpreterOf } from "./interpreters.ts";
import { screenAll, traceProgram } from "./trace-program.ts";

const INSTALLED = /^\/(usr\/(local\/)?|opt\/homebrew\/)?s?bin\/[^/]+$|\/(\.?v?env\/bin|node_modules\/\.bin)\/[^/]+$/;
const MAX_DEPTH = 24;

/** Traces one program, and gives its output. */
export function exec([command = "", ...args]: string[], process: Process): string {
  const output = traceCommand(command, args, process);
  if (!process.trace.paths.confined || isExact(output)) return output;
  const name = baseName(command);
  if (name === "yes" || (name === "cat" && args.some(isEndlessDevice))) return ENDLESS_OUTPUT;
  if (name === "head" && args.some(isEndlessDevice)) return JUNK_OUTPUT;
  return decodes(name, args) ? DECODED_OUTPUT : output;
}

function traceCommand(command: string, args: string[], outer: Process): string {
  const process = { ...outer, depth: outer.depth + 1 };
  const { trace } = process;
  const path = command.includes("/") ? locateScript(process, pathIn(process, command), command) : command;
  const name = baseName(command).replace(/^(python|pip)[\d.]+$/, "$1");
  const isInstalled = !command.includes("/") || (INSTALLED.test(path) && trace.disk.writtenAt(path) === undefined);
  const spec = isInstalled && Object.hasOwn(PROGRAMS, name) ? PROGRAMS[name] : undefined;
  const { confined } = trace.paths;
  trace.spend();
  const isExplained =
    confined &&
    isInstalled &&
    process.depth <= MAX_DEPTH &&
    (applyRules(name, args, process) || traceOtherInterpreter(name, args, process));

  if (process.depth > MAX_DEPTH) trace.notUnderstood("programs that start each other without end");
  else if (spec && isExact(command)) return traceProgram(spec, name, args, process);
  else if (isInstalled || !isExact(command)) {
    if (isExact(command)) trace.notUnderstood(`the program ${name}`, { runsUnknown: "program" });
    else trace.notUnderstood("a program whose name is not known beforehand", RUNS_GENERATED);
    if (confined && !isExplained) guessAtProgram(name, args, process);
  } else {
    const text = trace.loadScript(path);
    if (text !== undefined) {
      const guess = confined && !text.startsWith("#!") && interpreterFor(path);
      exec([...(guess ? [guess] : interpreterOf(text)), path, ...args], process);
      return UNKNOWN_TEXT;
    }
    if (confined) guessFromArguments(args, process);
  }
  screenAll(process, args);
  return UNKNOWN_TEXT;
}
