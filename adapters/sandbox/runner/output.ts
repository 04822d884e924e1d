// Passes the command's output on as it comes, and keeps the end of it, which shows what the sandbox refused.
// The command writes to named pipes. Node's own "pipes" are sockets, on which `> /dev/stderr` fails.
import { spawn } from "node:child_process";
import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { Socket } from "node:net";
import { attempt } from "../../hosts/shared/files.ts";
import { systemProgram } from "../programs.ts";
import { isTerminal } from "./inherited.ts";

const KEPT_BYTES = 16_384;
/** No pipe holds more, unless root has raised the limit. */
const MAX_PIPE_BYTES = 1_048_576;

export interface Output {
  /** The descriptors that the command gets as its stdout and stderr. */
  descriptors: [number, number];
  /** Passes on what is left, and returns the end of the output. Call it when the command has ended. */
  finish(): string;
}

interface Relay {
  descriptor: number;
  finish(): string;
}

export function relayOutput([outPipe, errPipe]: [string, string]): Output {
  const [out, err] = [fstatSync(1), fstatSync(2)];
  const stdout = relay(outPipe, 1);
  // If both lead to one place, one pipe keeps their lines in order.
  const stderr = out.dev === err.dev && out.ino === err.ino ? stdout : relay(errPipe, 2);
  return {
    descriptors: [stdout.descriptor, stderr.descriptor],
    finish: () => [...new Set([stdout, stderr])].map(({ finish }) => finish()).join("\n"),
  };
}

function relay(pipe: string, target: 1 | 2): Relay {
  if (isTerminal(target)) return { descriptor: target, finish: () => "" };
  const readEnd = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
  const writeEnd = openSync(pipe, constants.O_WRONLY);
  const source = new Socket({ fd: readEnd, writable: false });
  const sink = target === 1 ? process.stdout : process.stderr;
  let kept = Buffer.alloc(0);

  function pass(bytes: Buffer): void {
    kept = Buffer.concat([kept, bytes.subarray(-KEPT_BYTES)]).subarray(-KEPT_BYTES);
    if (!sink.write(bytes)) source.pause();
  }
  source.on("data", pass);
  sink.on("drain", () => source.resume());
  // When the reader goes, the command gets SIGPIPE, as it would with no runner.
  sink.on("error", () => source.destroy());

  function drain(): void {
    // Each read emits "data".
    while (source.readableLength > 0) source.read();
    const rest = Buffer.allocUnsafe(MAX_PIPE_BYTES);
    const read = () => attempt(() => readSync(readEnd, rest));
    const length = read();
    if (length) pass(Buffer.from(rest.subarray(0, length)));
    const more = length ? read() : length;
    if (more) pass(rest.subarray(0, more));
    // Only a read of nothing shows that no background job has the pipe open.
    if (more !== 0) leaveDraining(readEnd, target);
  }

  return {
    descriptor: writeEnd,
    finish() {
      closeSync(writeEnd);
      if (!source.destroyed) drain();
      source.destroy();
      return kept.toString();
    },
  };
}

/**
 * Leaves a process to read what background jobs print, since they would die of SIGPIPE without one. It ends when they do.
 * Their output still reaches a file. It does not reach a pipe, because the host would wait for that pipe to close.
 */
function leaveDraining(readEnd: number, target: number): void {
  const stdout = fstatSync(target).isFile() ? target : "ignore";
  const how = { cwd: "/", env: {}, detached: true };
  spawn(systemProgram("cat"), [], { ...how, stdio: [readEnd, stdout, "ignore"] })
    .on("error", () => {})
    .unref();
}
