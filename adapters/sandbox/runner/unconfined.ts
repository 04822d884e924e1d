// Runs a command with no sandbox, because the user said yes to something that none can hold, such as `sudo`.
import { spawn } from "node:child_process";
import { sha256 } from "../../../core/base/digest.ts";
import { MAX_SCRIPT_BYTES } from "../../../core/review/limits.ts";
import { readTextFile } from "../../hosts/shared/files.ts";
import type { CallRequest } from "../keeper/protocol.ts";
import { endJobs } from "./keeper-link.ts";
import { lineTo, type Result, shellRunning, withTrustedPath } from "./shell.ts";
import { awaitEnd } from "./signals.ts";

const JOBS_ENDED =
  "Skillguard ended this conversation's background jobs, because they could have changed a script that ran with no " +
  "sandbox. Start again any that you need.";

/** It rejects only if the command has not started. */
export async function runUnconfined(request: CallRequest): Promise<Result> {
  const { confinement, cwd, env } = request;
  // One such as BASH_ENV or LD_PRELOAD would run the agent's code on the machine, and the user has not seen it.
  if (Object.keys(confinement.env).length > 0)
    throw new Error("a call with no sandbox takes no `env` parameter. Set the variables in the command itself.");
  const scripts = Object.entries(confinement.widened?.scripts ?? {});
  // No mount holds these scripts in place, so a job could swap one between the check and the run.
  const hadJobs = scripts.length > 0 && (await endJobs());
  for (const [path, hash] of scripts) checkScript(path, hash);

  const [program = "", ...args] = shellRunning(request);
  // It stays in the host's session, where `sudo` finds the terminal and the host finds the processes to kill.
  const child = spawn(program, args, {
    cwd,
    env: withTrustedPath(env, confinement),
    stdio: [0, 1, 2, "pipe"],
  });
  const shell = lineTo(child);
  shell.letStart();
  const ending = await awaitEnd(child, (signal) => child.kill(signal));
  return { ending, lastFolder: shell.close().lastFolder, stops: [], warning: hadJobs ? JOBS_ENDED : undefined };
}

function checkScript(path: string, hash: string): void {
  const { text } = readTextFile(path, MAX_SCRIPT_BYTES);
  if (text !== undefined && sha256(text) === hash) return;
  throw new Error(
    text === undefined && path.startsWith("/tmp/")
      ? `${path} is in the sandbox's /tmp, which a call with no sandbox cannot see. Move it to the workspace.`
      : `${path} has changed since it was reviewed. Make the call again.`,
  );
}
