// What programs do. A program or a flag that no table lists is not understood, so a gap denies and never allows.
import { baseName, isExact, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { type Process, pathIn } from "../engine/process.ts";
import { PROGRAMS } from "./catalog.ts";
import { interpreterOf } from "./interpreters.ts";
import { screenAll, traceProgram } from "./trace-program.ts";

const INSTALLED = /^\/(usr\/(local\/)?|opt\/homebrew\/)?s?bin\/[^/]+$|\/(\.?v?env\/bin|node_modules\/\.bin)\/[^/]+$/;
const MAX_DEPTH = 24;

/** Traces one program, and gives its output. */
export function exec([command = "", ...args]: string[], outer: Process): string {
  const process = { ...outer, depth: outer.depth + 1 };
  const { trace } = process;
  const path = pathIn(process, command);
  const name = baseName(command).replace(/^(python|pip)[\d.]+$/, "$1");
  const isInstalled = !command.includes("/") || (INSTALLED.test(path) && trace.disk.writtenAt(path) === undefined);
  const spec = isInstalled && Object.hasOwn(PROGRAMS, name) ? PROGRAMS[name] : undefined;
  trace.spend();

  if (process.depth > MAX_DEPTH) trace.notUnderstood("programs that start each other without end");
  else if (!isExact(command)) trace.notUnderstood("a program whose name is not known beforehand");
  else if (spec) return traceProgram(spec, name, args, process);
  else if (isInstalled) trace.notUnderstood(`the program ${name}`);
  else {
    const text = trace.loadScript(path);
    if (text !== undefined) {
      exec([...interpreterOf(text), path, ...args], process);
      return UNKNOWN_TEXT;
    }
  }
  screenAll(process, args);
  return UNKNOWN_TEXT;
}
