// Codex and Gemini CLI go ahead after any failure of a hook, except exit code 2 with a reason.
import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { connectCodex } from "../../adapters/hosts/codex/settings.ts";
import { connectGemini } from "../../adapters/hosts/gemini/settings.ts";
import { isolated } from "../support/cli.ts";

describe.each([
  ["Codex", connectCodex, "PreToolUse", "Stop"],
  ["Gemini CLI", connectGemini, "BeforeTool", "AfterAgent"],
])("the line that %s runs", (_, connect, guarding, reporting) => {
  function run(event, damage) {
    const settings = {};
    connect(settings, "/nonexistent.json");
    const line = settings.hooks[event][0].hooks[0].command.replace("/adapters/hosts/", "/dist/adapters/hosts/");
    return spawnSync("/bin/sh", ["-c", damage(line)], { input: "{oops", env: isolated(), encoding: "utf8" });
  }

  test.each([
    ["its input is not JSON", (line) => line, "hook failed"],
    ["Node is missing", (line) => line.replace(process.execPath, "/nonexistent/node"), "skillguard doctor"],
    ["the hook is missing", (line) => line.replace("hook.js", "gone.js"), "skillguard doctor"],
    ["the hook is killed", (line) => line.replace(/^.*?\|\|/, () => "/bin/sh -c 'kill -9 $$' ||"), "skillguard doctor"],
  ])("says no if %s", (_, damage, words) => {
    expect(run(guarding, damage)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(words) });
  });

  test("never keeps a turn from ending", () => {
    expect(run(reporting, (line) => line).status).toBe(0);
  });
});
