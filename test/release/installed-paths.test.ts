// Users' own settings name these paths, so they can never move.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { VERSION } from "../../services/system/installation.ts";
import { isolated, launch } from "../support/cli.ts";
import { folder, ROOT } from "../support/files.ts";
import { startHost } from "../support/review.ts";

const COMMAND = join(ROOT, "dist/services/cli/main.js");
const HOOK = join(ROOT, "dist/adapters/hosts/claude-code/hook.js");
const PLUGIN = join(ROOT, "dist/adapters/hosts/openclaw");

async function settingsWrittenFor(host, credential) {
  const file = join(folder(), "settings.json");
  await launch([COMMAND, "connect", host, "--credential", credential, "--write", file], { env: isolated() }).ended;
  return JSON.parse(readFileSync(file, "utf8"));
}

test("the command is where it was released", async () => {
  expect((await launch([COMMAND, "--version"]).ended).stdout.trim()).toBe(VERSION);
});

test("the OpenClaw plugin is where it was released", async () => {
  const { credential } = await startHost();
  expect((await settingsWrittenFor("openclaw", credential)).plugins.load.paths).toEqual([PLUGIN]);
  const { extensions } = JSON.parse(readFileSync(join(PLUGIN, "package.json"), "utf8")).openclaw;
  expect([...extensions, "openclaw.plugin.json"].filter((name) => !existsSync(join(PLUGIN, name)))).toEqual([]);
});

test("the Claude Code hook is where it was released, and protects all of the installed code", async () => {
  const { credential, workspace } = await startHost();
  expect((await settingsWrittenFor("claude-code", credential)).hooks.PreToolUse[0].hooks[0].command).toContain(HOOK);

  const call = { tool_name: "Write", tool_use_id: "t-1", tool_input: { file_path: COMMAND, content: "" } };
  const input = JSON.stringify({ hook_event_name: "PreToolUse", session_id: "s", cwd: workspace, ...call });
  const { stdout } = await launch([HOOK, credential], { env: isolated(), input }).ended;
  expect(stdout).toContain("(protected)");
});

test.each([
  ["codex", "PreToolUse"],
  ["gemini", "BeforeTool"],
])("the hook for %s is where users' settings name it", async (host, event) => {
  const { credential } = await startHost();
  const hook = join(ROOT, `dist/adapters/hosts/${host}/hook.js`);
  expect((await settingsWrittenFor(host, credential)).hooks[event][0].hooks[0].command).toContain(hook);
  expect(existsSync(hook)).toBe(true);
});

test.each([
  ["opencode", "plugin.js"],
  ["hermes", "plugin.py"],
])("the plugin for %s is where users' loaders name it", async (host, name) => {
  const { loaderFor } = await import(join(ROOT, `dist/adapters/hosts/${host}/loader.js`));
  const plugin = join(ROOT, "dist/adapters/hosts", host, name);
  expect(loaderFor("/coder.json")).toContain(`PLUGIN = "${plugin}"`);
  expect(existsSync(plugin)).toBe(true);
});
