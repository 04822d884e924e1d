// What the runner inherits from the host's shell: an environment, a terminal and open files.
import { closeSync, fstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { attempt } from "../../hosts/shared/files.ts";
import type { Environment } from "../platform.ts";

const O_CLOEXEC = 0o2000000;

/** Reads the shell's environment, which `confine.sh` writes to descriptor 3 as `env -0 | base64`. */
export function readEnvironment(): Environment {
  const entries = Buffer.from(readFileSync(3, "latin1"), "base64").toString().split("\0");
  closeSync(3);
  const pairs = entries.map((entry) => /^([^=]+)=(.*)$/s.exec(entry)?.slice(1));
  return Object.fromEntries(pairs.filter((pair) => pair !== undefined));
}

/**
 * Closes the files that the host left open by accident, since an open folder or socket would be a way out of the sandbox.
 * On macOS, Node passes a child only the descriptors that it is told to.
 */
export function closeStrayDescriptors(): void {
  if (process.platform !== "linux") return;
  for (const descriptor of readdirSync("/proc/self/fd").map(Number)) {
    const info = descriptor > 2 && attempt(() => readFileSync(`/proc/self/fdinfo/${descriptor}`, "latin1"));
    const flags = info && /^flags:\s*(\d+)/m.exec(info)?.[1];
    if (flags && !(Number.parseInt(flags, 8) & O_CLOEXEC)) closeSync(descriptor);
  }
}

// The first test spares an ordinary call the loading of node:tty.
export const isTerminal = (descriptor: number) =>
  fstatSync(descriptor).isCharacterDevice() && process.getBuiltinModule("node:tty").isatty(descriptor);

/** Returns the path of the terminal on stdin, stdout or stderr, if there is one. */
export function terminalPath(): string | undefined {
  const descriptor = [0, 1, 2].find(isTerminal);
  if (descriptor === undefined) return undefined;
  return process.platform === "linux" ? readlinkSync(`/proc/self/fd/${descriptor}`) : "/dev/tty";
}
