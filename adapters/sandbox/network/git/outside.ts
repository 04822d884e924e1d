// Runs the user's own git outside the sandbox, where it must meet nothing that the agent wrote.
import { execFile } from "node:child_process";
import type { UserSettings } from "../user-settings.ts";

/** Long enough for the user to unlock a keychain. */
const TIMEOUT_MS = 120_000;

/** The options for a program outside. It is in no repository, so only the user's and the system's config apply. */
export const outside = ({ env }: UserSettings) => ({
  cwd: "/",
  env: { ...env, GIT_DIR: "/dev/null", GIT_TERMINAL_PROMPT: "0" },
});

/** Resolves to what git prints. That is nothing if it fails, as it does when it has no such setting or login. */
export function askGit(user: UserSettings, args: string[], input = ""): Promise<string> {
  return new Promise((resolve) => {
    const git = execFile("git", args, { ...outside(user), timeout: TIMEOUT_MS }, (error, stdout) =>
      resolve(error ? "" : stdout),
    );
    git.stdin?.on("error", () => {}).end(input);
  });
}
