// What an operating system must provide in order to confine calls. `linux/` and `macos/` implement it.
import type { Server } from "node:net";

export type Environment = Record<string, string>;

/** How to start one confined process. The keeper works it out, and sends it to the runner as JSON. */
export interface Launch {
  /** The program that confines, and its arguments. The shell and its arguments follow them. */
  argv: string[];
  /** On Linux, bubblewrap's options. They travel on a pipe, because any process can read another's arguments. */
  options?: string[];
  /** The environment of the program that confines. */
  env: Environment;
}

/** What the calls of one conversation share. A keeper holds one. */
export interface Enclosure {
  /** Resolves to a server that listens on this loopback port, as the calls see it. */
  listen(port: number): Promise<Server>;
  /** Sends a signal to every process of one call. `group` is from `startConfined`. */
  signal(group: number, signal: NodeJS.Signals): void;
  /** Whether any process that a call started is still running. */
  hasJobs(): boolean;
  /** Ends every process that a call started, and resolves when they are gone. */
  close(): Promise<void>;
  /** Resolves if the enclosure ends, for whatever reason. */
  ended: Promise<unknown>;
}
