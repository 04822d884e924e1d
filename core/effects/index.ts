// Works out what a tool call would do, without doing any of it.
// The analysis reads no disk. It lists the files that it needs in `wanted`, and runs again once the host has answered.

import { exec } from "./catalog/index.ts";
import { noteIfDecoded, noteSurveys, weighSavedEnvironment } from "./danger/concealment.ts";
import { skim } from "./danger/foreign-code.ts";
import { excuseFreshStarts } from "./danger/fresh-starts.ts";
import { weighLocks } from "./danger/locks.ts";
import type { Part } from "./effect.ts";
import { LimitExceeded } from "./engine/budget.ts";
import type { HostPaths } from "./engine/path-classes.ts";
import { UNKNOWN_TEXT } from "./engine/pattern.ts";
import type { Process } from "./engine/process.ts";
import { createTrace } from "./engine/trace.ts";
import { createVirtualFs, type FileInfo } from "./engine/virtual-fs.ts";
import { runCode } from "./script/index.ts";
import { runShell } from "./shell/index.ts";
import { type ToolCall, traceTool } from "./tools/index.ts";
import { traceWrittenCode } from "./written/index.ts";

export interface Analysis {
  /** The kind of call, such as `command`, `read` or `other`. */
  action: string;
  parts: Part[];
  /** The text of each script that the call would run, by path. */
  inspected: ReadonlyMap<string, string>;
  /** The paths of the scripts that are too large to inspect. */
  oversize: string[];
  /** Paths that did not exist until this call, or an earlier one, wrote them. */
  made: string[];
  /** The files that the call gives to `skillguard` as its credential. */
  agentCredentials?: string[];
  /** Each host that this call, or an earlier one, wrote into one of the project's files, as `host path`. */
  newHosts?: string[];
}

/** What the caller needs in order to go on, and does not keep in the result. */
interface Progress {
  /** The paths that the host has yet to describe. */
  wanted: ReadonlyMap<string, "place" | "content">;
  /** The limit that ended the analysis early, in words that can follow "The call". */
  exceeded?: string;
  /** What was given to the programs that are not understood, after expansion: arguments, input and variables. */
  notUnderstoodInputs: ReadonlyMap<string, Part>;
}

const STEPS_FOR_A_SCRIPT = 30_000;
const STEPS_FOR_A_SKIM = 3000;

const interpret: Process["interpret"] = (language, source, outer) => {
  const { trace } = outer;
  const script = source.path === undefined ? {} : { script: source.path, scriptArgs: source.args };
  const process = { ...outer, ...script, depth: outer.depth + 1 };
  let output = UNKNOWN_TEXT;
  noteIfDecoded(source.text, trace);
  const isFinished = trace.bounded(source.path ?? `the ${language} code`, STEPS_FOR_A_SCRIPT, () => {
    trace.spend(source.text.length / (trace.paths.confined ? 200 : 20));
    if (language === "shell") output = runShell(source, process);
    else runCode(language, source, process);
  });
  if (!isFinished && outer.script === undefined)
    trace.bounded("its text", STEPS_FOR_A_SKIM, () => skim(source, process));
  return output;
};

/** Names the limit that an error stands for. Any other error is thrown again. */
function describeLimit(error: unknown): string {
  if (error instanceof LimitExceeded) return error.message;
  if (!(error instanceof RangeError)) throw error;
  return error.message.includes("call stack")
    ? "is nested more deeply than the limit of the analysis's stack"
    : "builds a value longer than the limit of a string";
}

/**
 * Lists the effects of a tool call, part by part. `files` is what the host has said about its files so far, and
 * `made` and `newHosts` are what the analysis of the previous call returned.
 */
export function analyse(
  call: ToolCall,
  paths: HostPaths,
  files: ReadonlyMap<string, FileInfo>,
  made: readonly string[] = [],
  newHosts: readonly string[] = [],
): Analysis & Progress {
  const disk = createVirtualFs(files, made);
  const trace = createTrace(paths, disk);
  const notUnderstoodInputs = new Map<string, Part>();

  const execWithinBudget: Process["exec"] = (argv, process) => {
    const countBefore = trace.notUnderstoodCount();
    const output = exec(argv.map(trace.counted), process);
    const part = trace.parts.at(-1);
    if (part && trace.notUnderstoodCount() > countBefore) {
      for (const input of [...argv, process.stdin, ...process.env.values()]) notUnderstoodInputs.set(input, part);
    }
    return trace.counted(output);
  };
  const process = {
    trace,
    cwds: [paths.cwd],
    stdin: "",
    env: new Map(),
    trustsPackages: false,
    depth: 0,
    exec: execWithinBudget,
    interpret,
  };
  let action = "other";
  let exceeded: string | undefined;

  trace.beginPart(call.tool);
  try {
    action = traceTool(call, process);
  } catch (error) {
    exceeded = describeLimit(error);
    trace.parts.at(-1)?.effects.push({ kind: "not_understood", target: `the rest of this call, which ${exceeded}` });
  }

  if (paths.confined) {
    weighLocks(trace);
    weighSavedEnvironment(trace);
    noteSurveys(trace);
    excuseFreshStarts(trace);
  }
  const hostsWritten = traceWrittenCode(trace, newHosts);

  const [whole, ...pieces] = trace.parts;
  const parts = pieces.length > 0 && whole?.effects.length === 0 ? pieces : trace.parts;
  return {
    action,
    parts,
    inspected: trace.inspected,
    oversize: [...trace.oversize],
    made: [...disk.made],
    agentCredentials: [...trace.agentCredentials],
    newHosts: [...new Set([...newHosts, ...hostsWritten])],
    wanted: disk.wanted,
    exceeded,
    notUnderstoodInputs,
  };
}
