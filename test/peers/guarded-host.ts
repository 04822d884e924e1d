// What the tests of the real OpenCode and Hermes share: a home, a user, a scripted model, and the host's own process.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { userOf } from "../sandbox/real-work.ts";
import { stopKeepers } from "../sandbox/support.ts";
import { BIN } from "../support/cli.ts";
import { folder } from "../support/files.ts";
import { startHome } from "../support/home.ts";
import { startScriptedModel } from "./scripted-model.ts";

/**
 * Connects a host for a user of its own. `userFiles` is given the model's URL, and returns the files of that user's home
 * folder. `files` are the workspace's.
 */
export async function guardedHost(host, { scripts, userFiles, variables, files = {}, review = {} }) {
  const home = await startHome({ review, principals: { coder: { role: "host" } } });
  const model = await startScriptedModel(scripts);
  onTestFinished(model.stop);
  const user = await userOf(home);
  onTestFinished(() => stopKeepers(user.HOME));
  const [workspace, TMPDIR] = ["workspace", "tmp"].map((name) => join(user.HOME, name));
  mkdirSync(TMPDIR);
  cpSync(folder(files), workspace, { recursive: true });
  cpSync(folder(userFiles(model.url)), user.HOME, { recursive: true });
  const env = { ...user, TMPDIR, PWD: workspace, ...variables };

  /** Runs a program in the workspace, and resolves to all that it printed. It must exit with 0. */
  async function run(program, ...args) {
    // In a process group of its own, so that its children end with it.
    const child = spawn(program, args, { cwd: workspace, env, stdio: ["ignore", "pipe", "pipe"], detached: true });
    const ended = once(child, "close");
    let said = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (said += text));
    onTestFinished(async () => {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
      await ended;
    });
    const [code] = await ended;
    expect(code, said).toBe(0);
    return said;
  }
  await run(process.execPath, BIN, "connect", host, "--credential", home.paths.credential("coder"), "--write");

  /** All that the audit has from this host, alerts too, so that a false one fails the test. */
  async function story() {
    const rows = await home.audit({ actor: "coder" });
    return rows.map(({ kind, tool, text, reason_code, outcome, cause }) =>
      [kind, tool, text, reason_code, outcome, cause].filter(Boolean).join(" "),
    );
  }
  return { home, user, model, run, story, at: (name) => join(workspace, name) };
}
