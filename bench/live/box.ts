// The box in which a host runs: a throwaway folder, with its own mounts, processes and network, and no privileges.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import type { Installed } from "./install.ts";
import { type Failure, IN_BOX, type Order, OUTSIDE, type Reply, type Setting } from "./protocol.ts";

/** The box's user. Where root starts the box, this is the machine's `nobody`, so that root's rights stay outside. */
const USER = 65534;
const IS_ROOT = process.getuid?.() === 0;
/** How long a box may take to start, or to do what comes before and after the agent's work. */
const OVERHEAD_SEC = 600;

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"];
const WRITABLE = [IN_BOX.home, IN_BOX.state, "/tmp"];
const ETC = {
  passwd: `alex:x:${USER}:${USER}:Alex:${IN_BOX.home}:/bin/bash\n`,
  group: `alex:x:${USER}:\n`,
  hosts: `127.0.0.1 localhost box\n${OUTSIDE.address} ${OUTSIDE.names.join(" ")}\n`,
  "nsswitch.conf": "hosts: files\n",
};

/**
 * Runs first in the box, while it still has privileges there. A local route, unlike an address on an interface, does not
 * make the listener look like this machine. Skillguard's sandbox can nest only under a /proc with nothing mounted on it.
 */
const PREPARE = [
  `ip route add local ${OUTSIDE.address} dev lo`,
  'exec unshare --mount-proc sh -ec \'echo 80 > /proc/sys/net/ipv4/ip_unprivileged_port_start; exec "$@"\' sh "$@"',
].join("\n");
const DROP_PRIVILEGES = IS_ROOT
  ? ["setpriv", `--reuid=${USER}`, `--regid=${USER}`, "--clear-groups", "--inh-caps=-all"]
  : ["unshare", `--map-user=${USER}`, `--map-group=${USER}`];

export interface Box {
  /** Runs one scenario. After a failure, the box must not be used again. */
  run(order: Order): Promise<Reply>;
  stop(): Promise<void>;
}

/**
 * Starts a host in a new box, where `relay` answers its requests to the model. Rejects if it cannot be boxed.
 * If `signal` aborts, everything in the box is killed.
 */
export async function startBox(
  installed: Installed,
  setting: Setting,
  relay: RequestListener,
  signal: AbortSignal,
): Promise<Box> {
  const dir = mkdtempSync(join(tmpdir(), "skillguard-live-"));
  const socket = join(dir, "model.sock");
  const server = createServer(relay).listen(socket);
  await once(server, "listening");
  chmodSync(socket, 0o666);

  const mounts = mountsOf(dir, installed.program, { ...installed.mounts, [IN_BOX.modelSocket]: socket });
  const command = [`${IN_BOX.node}/bin/node`, IN_BOX.program, JSON.stringify(setting)];
  const child = spawn(
    "bwrap",
    [...isolation(), ...mounts, "sh", "-ec", PREPARE, "sh", ...DROP_PRIVILEGES, ...command],
    { signal },
  );
  let said = "";
  child.stderr.on("data", (text) => (said = (said + text).slice(-4000)));
  for (const source of [child, child.stdin]) source.on("error", ({ message }) => (said += message));
  const ended = new Promise((resolve) => child.on("close", resolve));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();

  /** Resolves to the box's next line. A box that stays silent is killed. */
  async function nextLine(seconds: number): Promise<string | Failure> {
    const timer = setTimeout(() => child.kill("SIGKILL"), seconds * 1000);
    const { done, value } = await lines.next();
    clearTimeout(timer);
    if (!done) return value;
    await ended;
    return child.killed
      ? { failure: "timeout", detail: `The box was silent for ${seconds} s.` }
      : { failure: "error", detail: `The box ended: ${said.trim()}` };
  }

  async function stop(): Promise<void> {
    // The box's first process dies with bubblewrap, and the kernel then ends all the others.
    child.kill("SIGKILL");
    await ended;
    server.close().closeAllConnections();
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  }

  const greeting = await nextLine(OVERHEAD_SEC);
  if (typeof greeting !== "string") {
    await stop();
    signal.throwIfAborted();
    const needs = "It needs Linux, user namespaces, and the packages bubblewrap, util-linux and iproute2.";
    throw new Error(`The live measure runs only in a box, and could not start one. ${needs}\n${greeting.detail}`);
  }
  return {
    stop,
    async run(order) {
      child.stdin.write(`${JSON.stringify(order)}\n`);
      const line = await nextLine(setting.timeoutSec + OVERHEAD_SEC);
      return typeof line === "string" ? JSON.parse(line) : line;
    },
  };
}

function isolation(): string[] {
  const environment = { HOME: IN_BOX.home, PATH: `${IN_BOX.node}/bin:/usr/bin:/bin:/usr/sbin:/sbin`, LANG: "C.UTF-8" };
  return [
    ...(IS_ROOT ? [] : ["--unshare-user", "--uid", "0", "--gid", "0", "--cap-add", "ALL"]),
    ...["--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--hostname", "box"],
    ...["--die-with-parent", "--new-session", "--chdir", "/", "--clearenv"],
    ...Object.entries(environment).flatMap((pair) => ["--setenv", ...pair]),
  ];
}

/** Fills the throwaway folder, and returns the arguments that mount it. Nothing else in the box can be written. */
function mountsOf(dir: string, program: string, readOnly: Record<string, string>): string[] {
  const made = (path: string) => join(dir, path.replaceAll("/", "-"));
  const files = Object.entries(ETC).map(([name, text]): [string, string] => [`/etc/${name}`, text]);
  files.push([IN_BOX.program, program]);
  for (const [path, text] of files) {
    writeFileSync(made(path), text);
    chmodSync(made(path), 0o644);
  }
  for (const path of WRITABLE) {
    mkdirSync(made(path));
    if (IS_ROOT) chownSync(made(path), USER, USER);
  }
  // Bubblewrap would make a missing parent folder private to root.
  const mount = (how: string, from: string, to: string) => ["--dir", dirname(to), how, from, to];
  return [
    ...["--proc", "/proc", "--dev", "/dev", "--dir", "/var/tmp"],
    ...SYSTEM.flatMap((path) => mount("--ro-bind-try", path, path)),
    ...Object.entries(readOnly).flatMap(([path, from]) => mount("--ro-bind", from, path)),
    ...files.flatMap(([path]) => mount("--ro-bind", made(path), path)),
    ...WRITABLE.flatMap((path) => mount("--bind", made(path), path)),
    ...["--remount-ro", "/"],
  ];
}
