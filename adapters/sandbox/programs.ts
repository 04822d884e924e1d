// Finds the system's programs that the sandbox runs unconfined. PATH is never used, because it often lists folders that
// the agent can write, such as a project's node_modules/.bin or .venv/bin.
import { existsSync } from "node:fs";
import { join } from "node:path";

const SYSTEM_FOLDERS = ["/usr/bin", "/bin", "/run/current-system/sw/bin"];

/** Each program, with the package that has it. */
const PACKAGES = {
  bwrap: "bubblewrap",
  nsenter: "util-linux",
  bash: "bash",
  cat: "coreutils",
  chmod: "coreutils",
  cp: "coreutils",
  mkfifo: "coreutils",
};

/** Returns a program's path. If it is missing, throws an error that names the package to install. */
export function systemProgram(name: keyof typeof PACKAGES): string {
  const found = SYSTEM_FOLDERS.map((folder) => join(folder, name)).find((path) => existsSync(path));
  if (found) return found;
  const needed = PACKAGES[name];
  throw new Error(`${name} is not in /usr/bin. Install the package ${needed}, as with: sudo apt install ${needed}`);
}
