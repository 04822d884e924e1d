import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { folder, ROOT } from "./files.ts";

export const BIN = join(ROOT, "dist/services/cli/main.js");

/** An environment in which none of this machine's own settings for an agent host can be found. */
export const isolated = (HOME = folder()) => ({
  HOME,
  CODEX_HOME: undefined,
  GEMINI_CLI_HOME: undefined,
  GEMINI_CLI_SYSTEM_SETTINGS_PATH: undefined,
  XDG_CONFIG_HOME: undefined,
  HERMES_HOME: undefined,
  CLAUDE_CONFIG_DIR: "",
  CLAUDE_CODE_PLUGIN_DIRS: "",
  CLAUDE_CODE_PLUGIN_CACHE_DIR: "",
  CLAUDE_CODE_MANAGED_SETTINGS_PATH: join(HOME, "managed"),
});

/** Starts Node on these arguments, and kills it if it outlives the test. */
export function launch(args, { env = {}, input = "" } = {}) {
  const child = spawn(process.execPath, args, {
    cwd: ROOT,
    env: { ...process.env, SKILLGUARD_HOME: "/nonexistent", ...env },
  });
  const seen = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"])
    child[stream].setEncoding("utf8").on("data", (text) => (seen[stream] += text));
  child.stdin.on("error", () => {}).end(input);
  const ended = once(child, "close").then(([code, signal]) => ({ code, signal, ...seen }));
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await ended;
  });

  async function says(text) {
    await expect.poll(() => seen.stdout.includes(text) || child.exitCode !== null).toBe(true);
    expect(seen.stdout + seen.stderr).toContain(text);
  }
  return { child, seen, ended, says };
}

/** Runs the compiled command to its end. */
export const skillguard = (...args) => launch([BIN, ...args]).ended;

export async function up(dir, { node = [], env = {}, flags = [] } = {}) {
  const gateway = launch([...node, BIN, "up", "--home", dir, ...flags], { env });
  await gateway.says('"event":"ready"');
  return gateway;
}

/** The example home that `init` writes, moved to free ports. */
export async function exampleHome() {
  const dir = folder();
  expect((await skillguard("init", "--home", dir)).code).toBe(0);
  const file = join(dir, "skillguard.yaml");
  writeFileSync(file, readFileSync(file, "utf8").replace(/:[84]470/g, ":0"));
  return dir;
}

/** Runs commands on one home, with `--json`, and gives each exit code beside what was printed. */
export const commandsOn =
  (dir) =>
  async (...args) => {
    const { code, stdout } = await skillguard(...args, "--home", dir, "--json");
    return { code, json: JSON.parse(stdout) };
  };

/** Runs `doctor` as a user whose own folder is the home, and gives its exit code and each check by name. */
export async function doctorOn(dir) {
  const { code, stdout } = await launch([BIN, "doctor", "--home", dir, "--json"], { env: isolated(dir) }).ended;
  return { code, ...Object.fromEntries(JSON.parse(stdout).checks.map((check) => [check.name, check])) };
}

/** A home's adapter `house` as a process of its own, which a test can kill. */
export async function runAdapter({ paths }) {
  const adapter = launch([BIN, "adapter", "run", "--home", paths.dir, "--as", "house"]);
  await adapter.says('"event":"ready"');
  return adapter;
}
