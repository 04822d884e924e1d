// Starts one confined process, as a `Launch` describes it.
import { type ChildProcess, type IOType, spawn } from "node:child_process";
import type { Duplex } from "node:stream";
import { seccompFilter } from "./linux/seccomp.ts";
import { firstProcess } from "./linux/status.ts";
import type { Launch } from "./platform.ts";

/** Descriptors 0 to 3 of the confined process. */
export type Streams = [IOType | number, IOType | number, IOType | number, IOType | number];

export interface Confined {
  /** It ends when the command does, with the command's exit code. */
  child: ChildProcess;
  /** The number by which `Enclosure.signal` finds the call's processes, or undefined if none was started. */
  group: Promise<number | undefined>;
}

/** The process gets a session of its own, so signals reach it only through its enclosure, and only once. */
export function startConfined({ argv, options, env }: Launch, command: string[], streams: Streams): Confined {
  const [program = "", ...args] = argv;
  const how = { cwd: "/", env, detached: true };
  if (!options) {
    const child = spawn(program, [...args, ...command], { ...how, stdio: streams });
    return { child, group: Promise.resolve(child.pid) };
  }

  // Bubblewrap splits its options at NUL, so a value with one would add options of the agent's choosing.
  if (options.some((option) => option.includes("\0"))) throw new Error("a variable or a path holds a NUL character");
  const pipes = ["--args", "4", "--seccomp", "5", "--json-status-fd", "6"];
  const child = spawn(program, [...args, ...pipes, "--", ...command], {
    ...how,
    stdio: [...streams, "pipe", "pipe", "pipe"],
  });
  const [optionsPipe, filterPipe, statusPipe] = child.stdio.slice(4) as [Duplex, Duplex, Duplex];
  // If bubblewrap fails before it has read these, it says why on its own stderr.
  optionsPipe.on("error", () => {}).end(options.map((option) => `${option}\0`).join(""));
  filterPipe.on("error", () => {}).end(seccompFilter());
  return { child, group: firstProcess(statusPipe).then((first) => first?.mountNamespace) };
}
