// Works out what a tool call would do, without doing any of it.
// It reads no disk: where it needs a file it says so in `wanted`, and is run again once the host has answered.

import { exec } from "./catalog/index.ts";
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

export interface Analysis {
  action: string;
  parts: Part[];
  /** The scripts that the call would run, by path, and those of them that are too large to show. */
  inspected: ReadonlyMap<string, string>;
  oversize: string[];
  /** Paths that did not exist until this call, or an earlier one, wrote them. */
  made: string[];
}

interface Progress {
  /** What the host has yet to say about its files. */
  wanted: ReadonlyMap<string, "place" | "content">;
  /** The limit that ended the analysis early, in words that can follow "The call". */
  exceeded?: string;
  /** What was given to the programs that are not understood, after expansion: arguments, input and variables. */
  unclearInputs: ReadonlyMap<string, Part>;
}

const interpret: Process["interpret"] = (language, source, outer) => {
  const process = { ...outer, depth: outer.depth + 1 };
  process.trace.spend(source.text.length / 20);
  if (language === "shell") return runShell(source, process);
  runCode(language, source, process);
  return UNKNOWN_TEXT;
};

function limitBehind(error: unknown): string {
  if (error instanceof LimitExceeded) return error.message;
  if (!(error instanceof RangeError)) throw error;
  return error.message.includes("call stack")
    ? "is nested more deeply than the limit of the analysis's stack"
    : "builds a value longer than the limit of a string";
}

export function analyse(
  call: ToolCall,
  setting: HostPaths,
  findings: ReadonlyMap<string, FileInfo>,
  made: readonly string[] = [],
): Analysis & Progress {
  const disk = createVirtualFs(findings, made);
  const trace = createTrace(setting, disk);
  const unclearInputs = new Map<string, Part>();

  const execCounted: Process["exec"] = (argv, process) => {
    const doubts = trace.doubts();
    const output = exec(argv.map(trace.counted), process);
    const part = trace.parts.at(-1);
    if (part && trace.doubts() > doubts) {
      for (const input of [...argv, process.stdin, ...process.env.values()]) unclearInputs.set(input, part);
    }
    return trace.counted(output);
  };
  const process = {
    trace,
    cwds: [setting.cwd],
    stdin: "",
    env: new Map(),
    trustsPackages: false,
    depth: 0,
    exec: execCounted,
    interpret,
  };
  let action = "other";
  let exceeded: string | undefined;

  trace.begin(call.tool);
  try {
    action = traceTool(call, process);
  } catch (error) {
    exceeded = limitBehind(error);
    trace.parts.at(-1)?.effects.push({ kind: "not_understood", target: `the rest of this call, which ${exceeded}` });
  }

  const [whole, ...pieces] = trace.parts;
  const parts = pieces.length > 0 && whole?.effects.length === 0 ? pieces : trace.parts;
  return {
    action,
    parts,
    inspected: trace.inspected,
    oversize: [...trace.oversize],
    made: [...disk.made],
    wanted: disk.wanted,
    exceeded,
    unclearInputs,
  };
}
