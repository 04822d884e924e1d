// Runs the few programs that the guard needs outside the sandbox.
import { execFileSync } from "node:child_process";

/** The user's PATH is never used, because it often lists folders that the agent can write. */
const PATH = "/usr/bin:/bin:/usr/local/bin:/run/current-system/sw/bin";
/** Git reads no settings but the ones that it is pointed at, and can fetch nothing. */
const ENVIRONMENT = { PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_ALLOW_PROTOCOL: "", GIT_LITERAL_PATHSPECS: "1" };
/** A named pipe in the place of a file would otherwise hold git for ever. */
const TIMEOUT_MS = 10_000;

/** Returns what the program prints, and throws if it fails. */
export const runProgram = (name: "git" | "mv", args: string[]): string =>
  execFileSync(name, args, {
    cwd: "/",
    env: ENVIRONMENT,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe"],
    timeout: TIMEOUT_MS,
    maxBuffer: 256 * 1024 * 1024,
  });
