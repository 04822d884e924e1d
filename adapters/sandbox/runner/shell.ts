// The shell that runs the command, and the few lines around the command with which it talks to the runner.
import type { ChildProcess } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, delimiter } from "node:path";
import type { Duplex } from "node:stream";
import type { Confinement } from "../../../core/review/confinement.ts";
import type { CallRequest, Stop } from "../keeper/protocol.ts";
import type { Environment } from "../platform.ts";
import { systemProgram } from "../programs.ts";
import { isUnder } from "./last-folder.ts";
import type { Ending } from "./signals.ts";

/** How a command's run went. */
export interface Result {
  ending: Ending;
  /** The folder in which the shell ended, by its own word. */
  lastFolder?: string;
  stops: Stop[];
  /** Something else that the agent should know. */
  warning?: string;
}

/**
 * Descriptor 3 leads to the runner. The shell waits there for leave to start, says that it has, and at last says where it
 * ended. The command does not see the descriptor. It is all one line, so that errors give the command's own line numbers.
 */
const SCRIPT = [
  "read -r _ <&3 || exit",
  "echo >&3",
  'eval "set --; $1" 3>&-',
  '{ set -- "$?"; set +xe; pwd -P >&3; } 2>/dev/null',
  'exit "$1"',
].join("; ");

const MAX_REPLY = 8192;

/** Whether the agent could have written what is at a path. */
const isAgents = ({ workspace, write }: Confinement, path: string) => isUnder([workspace, ...write, "/tmp"], path);

/** Returns the program and arguments that run a command: the user's zsh or bash, or else the system's bash. */
export function shellRunning({ command, env, confinement }: CallRequest): string[] {
  const usual = env.SHELL ?? "";
  const isUsable = /^\/.*\/(bash|zsh)$/.test(usual) && existsSync(usual) && !isAgents(confinement, usual);
  const shell = isUsable ? usual : systemProgram("bash");
  // Bash reads ~/.bashrc if its stdin is a socket, as it is under a host that is written in Node.
  return [shell, ...(basename(shell) === "bash" ? ["--norc"] : []), "-c", SCRIPT, basename(shell), command];
}

/** Leaves out of PATH the folders that the agent can write, so that an approved `git` or `sudo` is the real one. */
export function withTrustedPath(env: Environment, confinement: Confinement): Environment {
  const isTrusted = (folder: string) => folder.startsWith("/") && !isAgents(confinement, folder);
  const PATH = (env.PATH ?? "").split(delimiter).filter(isTrusted).join(delimiter);
  return { ...env, PATH: PATH || "/usr/bin:/bin" };
}

export interface ShellLine {
  letStart(): void;
  /** Hangs up, and returns what the shell has said. Call it when the shell has ended. */
  close(): { hasStarted: boolean; lastFolder?: string };
}

export function lineTo(shell: ChildProcess): ShellLine {
  const line = shell.stdio[3] as Duplex;
  let reply = "";
  line.on("error", () => {}).setEncoding("utf8");
  line.on("data", (text) => {
    reply = (reply + text).slice(0, MAX_REPLY);
  });
  return {
    letStart: () => void line.write("\n"),
    close() {
      line.destroy();
      return { hasStarted: reply !== "", lastFolder: /^\n(\/.*)\n$/s.exec(reply)?.[1] };
    },
  };
}
