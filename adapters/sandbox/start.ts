// Starts one confined process, as a `Launch` describes it.
import { type ChildProcess, type IOType, spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import type { Duplex } from "node:stream";
import { seccompFilter } from "./linux/seccomp.ts";
import { firstProcess } from "./linux/status.ts";
import { FIRST_FREE_DESCRIPTOR, type Launch } from "./platform.ts";

/** Opens a file only to refer to it. Node has no constant for this flag. */
const O_PATH = 0o10000000;

/** Descriptors 0 to 3 of the confined process. */
export type Streams = [IOType | number, IOType | number, IOType | number, IOType | number];

export interface Confined {
  /** It ends when the command does, with the command's exit code. */
  child: ChildProcess;
  /** Names the call's processes, if any started: on Linux their mount namespace, and on macOS their process group. */
  group: Promise<number | undefined>;
}

/** The process gets a session of its own, so signals reach it only through its enclosure, and only once. */
export function startConfined(launch: Launch, command: string[], streams: Streams): Confined {
  const { argv, env, cwd = "/", options, descriptors = [], launcher = [] } = launch;
  const [program = "", ...args] = argv;
  const how = { cwd, env, detached: true };
  if (!options) {
    const child = spawn(program, [...args, ...command], { ...how, stdio: streams });
    return { child, group: Promise.resolve(child.pid) };
  }

  // Bubblewrap splits its options at NUL, so a value with one would add options of the agent's choosing.
  if (options.some((option) => option.includes("\0"))) throw new Error("a variable or a path holds a NUL character");
  const mounted = descriptors.map((link) => openSync(link, O_PATH));
  const pipes = ["--args", "4", "--seccomp", "5", "--json-status-fd", "6"];
  const child = spawn(program, [...args, ...pipes, "--", ...launcher, ...command], {
    ...how,
    stdio: [...streams, "pipe", "pipe", "pipe", ...mounted],
  });
  for (const descriptor of mounted) closeSync(descriptor);
  const [optionsPipe, filterPipe, statusPipe] = child.stdio.slice(4, FIRST_FREE_DESCRIPTOR) as [Duplex, Duplex, Duplex];
  // If bubblewrap fails before it has read these, it says why on its own stderr.
  optionsPipe.on("error", () => {}).end(options.map((option) => `${option}\0`).join(""));
  filterPipe.on("error", () => {}).end(seccompFilter());
  return { child, group: firstProcess(statusPipe).then((first) => first?.mountNamespace) };
}
