// Holds the namespaces that the calls of a conversation share: its network, its processes and its IPC objects.
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Server } from "node:net";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { ownProgram } from "../folders.ts";
import type { Enclosure, Environment, Launch } from "../platform.ts";
import { systemProgram } from "../programs.ts";
import { copyConfined } from "./copy.ts";
import { hasCompany, killAll, namespaceOf, processesIn, signalEach } from "./processes.ts";
import { firstProcess } from "./status.ts";

/** The holder runs nothing of the agent's, and each call builds its own view of the files from the holder's. */
const HOLDER = [
  ...["--unshare-user", "--unshare-net", "--unshare-pid", "--unshare-ipc", "--as-pid-1", "--cap-drop", "ALL"],
  ...["--dev-bind", "/", "/", "--proc", "/proc", "--chdir", "/", "--json-status-fd", "3"],
];

/**
 * Process 1 of the namespace. No call can signal it, and ignoring SIGCHLD makes the kernel reap orphans for it.
 * It ends when the keeper's pipe closes, even if the keeper is killed, and the kernel then ends every other process.
 */
const INIT = `trap "" CHLD; echo ready; exec "$0"`;

/**
 * Each call gets a user namespace of its own. The kernel then refuses ptrace, and /proc/PID/root, environ and fd,
 * between one call and another, and still lets them send each other signals.
 * A new session keeps a call from the host's terminal and from its process group.
 */
const CALL = ["--unshare-user", "--cap-drop", "ALL", "--new-session"];

export interface Namespaces extends Enclosure {
  /** Returns how to start a call that has these bubblewrap mounts. */
  launch(mounts: string[], cwd: string, env: Environment): Launch;
}

export async function holdNamespaces(): Promise<Namespaces> {
  const [bwrap, nsenter] = [systemProgram("bwrap"), systemProgram("nsenter")];
  const init = [systemProgram("bash"), "--norc", "-c", INIT, systemProgram("cat")];
  const holder = spawn(bwrap, [...HOLDER, "--", ...init], { env: {}, stdio: ["pipe", "pipe", "pipe", "pipe"] });
  const ended = once(holder, "exit");
  const complaint = text(holder.stderr);
  const started = firstProcess(holder.stdio[3] as Readable);
  const isReady = await Promise.race([once(holder.stdout, "data").then(() => true), ended.then(() => false)]);
  const first = isReady && (await started);
  if (!first) throw new Error((await complaint).trim());

  const enter = ["--target", String(first.pid), "--preserve-credentials", "--user", "--net"];
  const pidNamespace = namespaceOf(first.pid, "pid");
  const jobs = () => processesIn(pidNamespace).filter((pid) => pid !== first.pid);

  // A process can leave its session and its parent, but not its call's mount namespace.
  const membersOf = (group: number) => jobs().filter((pid) => namespaceOf(pid, "mnt") === group);

  function launch(mounts: string[], cwd: string, env: Environment): Launch {
    const variables = Object.entries(env).flatMap(([name, value]) => ["--setenv", name, value]);
    return {
      argv: [nsenter, ...enter, "--pid", "--ipc", "--mount", "--", bwrap],
      options: [...CALL, ...mounts, "--chdir", cwd, ...variables],
      env: {},
    };
  }

  return {
    ended,
    launch,
    copy: copyConfined,

    launchCall({ bwrapArgs, descriptors, launcher }, { cwd, env, terminal }) {
      // A new session has no controlling terminal, but pagers and prompts still look for one at /dev/tty.
      const tty = terminal ? ["--dev-bind", terminal, "/dev/tty"] : [];
      return {
        ...launch([...bwrapArgs, ...tty], cwd, env),
        descriptors: descriptors.map((descriptor) => `/proc/${process.pid}/fd/${descriptor}`),
        launcher,
      };
    },

    async listen(port) {
      const args = [...enter, "--", process.execPath, ownProgram("linux/listener.js"), String(port)];
      const listener = spawn(nsenter, args, { cwd: "/", env: {}, stdio: ["ignore", "ignore", "pipe", "ipc"] });
      const failure = text(listener.stderr as Readable);
      const [, server] = await Promise.race([once(listener, "message"), once(listener, "close").then(() => [])]);
      if (!server) throw new Error(`port ${port} could not be opened in the sandbox: ${(await failure).trim()}`);
      return server as Server;
    },

    // The process namespace already holds them.
    adopt() {},
    signal: (group, signal) => signalEach(membersOf(group), signal),

    kill: (group) => killAll(() => membersOf(group)),
    killJobs: () => killAll(jobs),
    hasJobs: () => hasCompany(first.pid),

    async close() {
      holder.stdin.destroy();
      await ended;
    },
  };
}
