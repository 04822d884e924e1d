// Runs the user's own ssh outside the sandbox, for one git command on one approved repository.
// So the user's config, keys, agent and known hosts all work, and the call sees none of them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { unescape as unescapePath } from "node:querystring";
import { plainName, type Target } from "../target.ts";
import type { Outside } from "./outside.ts";

/** What git asks ssh to do. */
export interface SshCall {
  /** `user@name`, or only the name. */
  destination: string;
  port?: string;
  command: string;
  /** The repository, in the form that `sshRemoteOf` gives. */
  remote: string;
}

const SSH_URL = /^(?:ssh|git\+ssh|ssh\+git):\/\/((?:[^@/]+@)?(?:\[[^\]]+\]|[^:/]+))(?::(\d*))?(\/.*)$/;
const SHORT_FORM = /^((?:[^@/]+@)?(?:\[[^\]]+\]|[^:/]+)):(?!\/\/)(.+)$/;
/** Neither part can be taken for an option, or mean anything to the shell of a ProxyCommand. */
const DESTINATION = /^(\w[\w.+-]*@)?[\w:][\w.:-]*$/;
const GIT_COMMAND = /^git-(?:upload-pack|receive-pack|upload-archive) '([^'\n-][^'\n]*)'$/;
/** Nobody can answer a prompt, and nothing is to pass but the command's own streams. */
const OPTIONS = [
  ...["BatchMode=yes", "ForwardAgent=no", "ForwardX11=no", "ClearAllForwardings=yes"],
  ...["PermitLocalCommand=no", "RequestTTY=no", "SendEnv=GIT_PROTOCOL"],
];
const MAX_STDERR_BYTES = 4096;

const remoteKey = (destination: string, port: string | undefined, path: string) =>
  JSON.stringify([destination.replace(/[[\]]/g, ""), port || "", path]);

/** Returns the repository that an ssh remote names, or undefined for a remote of another kind. */
export function sshRemoteOf(url: string): string | undefined {
  const [, destination, port, path = ""] = SSH_URL.exec(url) ?? [];
  // Git decodes a URL's path, and reads /~name as a path in a home folder.
  if (destination) return remoteKey(destination, port, unescapePath(path).replace(/^\/~/, "~"));
  const [, shortDestination, shortPath = ""] = SHORT_FORM.exec(url) ?? [];
  return shortDestination && remoteKey(shortDestination, undefined, shortPath.replace(/^\/~/, "~"));
}

/** Reads the arguments that git gives to ssh. Any option but the port is dropped. */
export function readSshCall(args: string[]): SshCall | undefined {
  const [destination = "", command = ""] = args.slice(-2);
  const port = args.includes("-p") ? args[args.indexOf("-p") + 1] : undefined;
  const path = GIT_COMMAND.exec(command)?.[1];
  if (!path || !DESTINATION.test(destination)) return undefined;
  return { destination, port, command, remote: remoteKey(destination, port, path) };
}

export function serverOf({ destination, port }: SshCall): Target {
  const name = destination.replace(/^.*@/, "");
  return { name: plainName(name) ?? name, port: Number(port || 22) };
}

/** Returns the shell words with which the user's git would start ssh, in git's own order of preference. */
const sshCommandOf = ({ options: { env }, setting }: Outside) =>
  env.GIT_SSH_COMMAND || setting("core.sshcommand") || (env.GIT_SSH ? '"$GIT_SSH"' : "ssh");

/** Joins a request to ssh's input, and its output to the response, which it leaves open. Resolves to how ssh ended. */
export async function runSsh(call: SshCall, outside: Outside, request: IncomingMessage, response: ServerResponse) {
  const args = [
    ...(outside.trustsSshConfig ? [] : ["-F", "/dev/null"]),
    ...OPTIONS.flatMap((option) => ["-o", option]),
    ...(call.port ? ["-p", call.port] : []),
    ...[call.destination, call.command],
  ];
  const { cwd, env } = outside.options;
  const GIT_PROTOCOL = /^version=\d$/.exec(String(request.headers["git-protocol"]))?.[0];
  const line = `${sshCommandOf(outside)} "$@"`;

  // It has a process group of its own, so that the shell, ssh and any jump host's ssh can be ended together.
  const ssh = spawn("/bin/sh", ["-c", line, "ssh", ...args], { cwd, env: { ...env, GIT_PROTOCOL }, detached: true });
  response.on("close", () => {
    if (ssh.pid && ssh.exitCode === null && ssh.signalCode === null) process.kill(-ssh.pid);
  });
  let stderr = Buffer.alloc(0);
  ssh.stderr.on("data", (bytes) => {
    stderr = Buffer.concat([stderr, bytes]).subarray(-MAX_STDERR_BYTES);
  });
  request.pipe(ssh.stdin).on("error", () => request.resume());
  ssh.stdout.pipe(response, { end: false });

  const [code] = await once(ssh, "close");
  return { code: Number(code ?? 255), stderr: stderr.toString() };
}
