// What an operating system must provide in order to confine calls. `linux/` and `macos/` implement it.
import type { Server } from "node:net";

export type Environment = Record<string, string>;

/** A confined process is given `Launch.descriptors` from this number up. `start.ts` uses those below it. */
export const FIRST_FREE_DESCRIPTOR = 7;

/** How to start one confined process. The keeper works it out, and sends it to the runner as JSON. */
export interface Launch {
  /** The program that confines, and its arguments. The shell and its arguments follow them. */
  argv: string[];
  /** The environment of the program that confines. */
  env: Environment;
  /** On macOS, the folder in which it starts. */
  cwd?: string;
  /** On Linux, bubblewrap's options. They travel on a pipe, because any process can read another's arguments. */
  options?: string[];
  /** On Linux, the files that those options mount, as links in /proc to the keeper's descriptors. */
  descriptors?: string[];
  /** On Linux, a program that runs inside the sandbox, and then starts the shell. */
  launcher?: string[];
}

/** What one call may do with files, in the terms of each system. `files/` works it out. */
export interface FileRules {
  bwrapArgs: string[];
  descriptors: number[];
  launcher: string[];
  paths: Record<"allowWrite" | "denyWrite" | "denyRead" | "allowRead", string[]>;
}

/** What a call finds when it starts. */
export interface Inside {
  workspace: string;
  cwd: string;
  env: Environment;
  /** The real folder for its temporary files. */
  temporary: string;
  /** The files that its environment names at `to`, and that really are at `from`. */
  extra: { from: string; to: string }[];
  /** The path of its terminal, if it has one. */
  terminal?: string;
}

/** What the calls of one conversation share. A keeper holds one. A `group` is a call's processes: see `start.ts`. */
export interface Enclosure {
  /** The network filter's port, if it cannot have its usual one. */
  filterPort?: number;
  /** Resolves to a server that listens on this loopback port, as the calls see it. */
  listen(port: number): Promise<Server>;
  launchCall(files: FileRules, inside: Inside): Launch;
  /** Copies those of the named entries that exist. A link that a call has put in either folder cannot lead it out. */
  copy(names: string[], from: string, to: string): Promise<void>;
  /** Counts a call's processes as the enclosure's own. */
  adopt(group: number): void;
  signal(group: number, signal: NodeJS.Signals): void;
  /** Kills a call's processes, and resolves when they are gone. */
  kill(group: number): Promise<void>;
  /** Whether any process that a call started is still running. */
  hasJobs(): boolean;
  /** Kills every process that a call started, and stays open for the next call. */
  killJobs(): Promise<void>;
  /** Kills every process that a call started. It can be called again. */
  close(): Promise<void>;
  /** Resolves if the enclosure ends, for whatever reason. */
  ended: Promise<unknown>;
}
