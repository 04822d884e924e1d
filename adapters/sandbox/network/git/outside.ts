// Runs the user's own git and ssh outside the sandbox, where they must obey nothing that the agent wrote.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Environment, UserSettings } from "../user-settings.ts";

/** How to start a program outside. It is in no repository, and git reads no config but what the environment holds. */
export interface Outside {
  options: { cwd: string; env: Environment };
  /** Returns the value of a git setting, whose key is in lower case. */
  setting(key: string): string | undefined;
  /** Whether ssh may read the user's config. */
  trustsSshConfig: boolean;
  /** Tells the agent of any config that was passed over. */
  warning: string;
}

/** Long enough for the user to unlock a keychain. */
const TIMEOUT_MS = 120_000;
const SSH_CONFIG = ".ssh/config";
/** No call can change these, even with the home as its workspace. That does not hold for what they link to or include. */
const PROTECTED = [".gitconfig", ".config/git/config", SSH_CONFIG];

/** Resolves to what git prints. That is nothing if it fails, as it does when it finds no login. */
export function askGit(options: Outside["options"], args: string[], input = ""): Promise<string> {
  return new Promise((resolve) => {
    const git = execFile("git", args, { ...options, timeout: TIMEOUT_MS }, (error, stdout) =>
      resolve(error ? "" : stdout),
    );
    git.stdin?.on("error", () => {}).end(input);
  });
}

/**
 * Reads the user's git config once, up to the first file that the agent can write, such as one in a dotfiles repository
 * that is the workspace. What comes later may have been included by that file.
 */
export async function prepareOutside(user: UserSettings): Promise<Outside> {
  const isTrusted = (file: string) =>
    user.owns(file) || (PROTECTED.some((name) => file === join(user.home, name)) && user.isInPlace(file));
  const base = { cwd: "/", env: { ...user.env, GIT_DIR: undefined, GIT_TERMINAL_PROMPT: "0" } };

  const listing = await askGit(base, ["config", "--list", "--show-origin", "--null"]);
  const entries = [...listing.matchAll(/(?:file:([^\0]*)|[^\0]*)\0([^\0\n]*)(?:\n([^\0]*))?\0/g)];
  const end = entries.findIndex(([, file]) => file !== undefined && !isTrusted(file));
  const settings = entries
    .slice(0, end < 0 ? undefined : end)
    .map(([, , key = "", value = "true"]) => ({ key, value }))
    .filter(({ key }) => !/^include(if)?\./.test(key));

  const sshConfig = join(user.home, SSH_CONFIG);
  const trustsSshConfig = !existsSync(sshConfig) || isTrusted(sshConfig);
  const passedOver = [entries[end]?.[1] ?? [], trustsSshConfig ? [] : sshConfig].flat();
  const env: Environment = {
    ...base.env,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_PARAMETERS: undefined,
    GIT_CONFIG_COUNT: String(settings.length),
  };
  for (const [at, { key, value }] of settings.entries())
    Object.assign(env, { [`GIT_CONFIG_KEY_${at}`]: key, [`GIT_CONFIG_VALUE_${at}`]: value });

  const advice = "because the agent can write it. If the login depends on it, the user must run this command.";
  return {
    options: { ...base, env },
    setting: (wanted) => settings.findLast(({ key }) => key === wanted)?.value,
    trustsSshConfig,
    warning: passedOver.map((file) => `Skillguard did not use ${file}, ${advice}\n`).join(""),
  };
}
