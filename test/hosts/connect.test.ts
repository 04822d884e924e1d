import { execFile, spawnSync } from "node:child_process";
import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { hookCommand } from "../../adapters/hosts/shared/hook-settings.ts";
import { CLAUDE_CODE_CONNECTOR } from "../../services/tools/connect/connectors/claude-code.ts";
import { checkRole } from "../../services/tools/connect/index.ts";
import { BIN, isolated, launch } from "../support/cli.ts";
import { folder } from "../support/files.ts";
import { startHost } from "../support/review.ts";
import { homeFolder, useHome } from "./machine.ts";

async function write(host, credential, file) {
  const { code, stderr } = await launch([BIN, "connect", host, "--credential", credential, "--write", file], {
    env: isolated(),
  }).ended;
  return { code, stderr, text: readFileSync(file, "utf8") };
}

const fileWith = (settings) => join(folder({ "settings.json": settings }), "settings.json");

test("Claude Code's settings keep what they had, and the hook that is written runs", async () => {
  const { credential, workspace } = await startHost();
  const theirs = { matcher: "Bash", hooks: [{ type: "command", command: "lint" }] };
  const before = { model: "large", hooks: { PreToolUse: [theirs] } };
  const file = fileWith(before);
  const { text } = await write("claude-code", credential, file);

  const { model, hooks } = JSON.parse(text);
  expect([model, hooks.PreToolUse.length, hooks.PreToolUse[0]]).toEqual(["large", 2, theirs]);
  expect((await write("claude-code", credential, file)).text).toBe(text);
  expect(JSON.parse(readFileSync(`${file}.before-skillguard`, "utf8"))).toEqual(before);

  const [{ command, onFailure }] = hooks.PreToolUse[1].hooks;
  expect(onFailure).toBe("block");
  expect(spawnSync("sh", ["-c", command], { input: "{oops", cwd: workspace }).stderr.toString()).toContain(
    "hook failed",
  );
});

test("OpenClaw's other plugins stay allowed, and a file that would be damaged is left alone", async () => {
  const { home, credential } = await startHost();
  const { text } = await write("openclaw", credential, fileWith({ plugins: { allow: ["other"] } }));
  expect(JSON.parse(text).plugins).toMatchObject({
    allow: ["other", "skillguard"],
    entries: {
      skillguard: {
        hooks: { allowConversationAccess: true },
        config: { credential, settings_file: expect.stringMatching(/settings.json$/) },
      },
    },
  });

  for (const text of ["{oops", "[]", '{"a": 1, "a": 2}', '{"plugins": []}'])
    expect(await write("openclaw", credential, fileWith(text))).toMatchObject({ code: 2, text });
  expect(await write("openclaw", home.paths.credential("owner"), fileWith("{}"))).toMatchObject({
    code: 2,
    text: "{}",
  });
});

test("settings that are written under an unusual name are protected, and their project can still be searched", async () => {
  const { credential, workspace, says } = await startHost();
  await says("Tidy my report.");
  const { text } = await write("claude-code", credential, join(workspace, "guard.json"));
  const [{ command }] = JSON.parse(text).hooks.PreToolUse[0].hooks;
  function answerTo(tool_name, tool_input) {
    const input = JSON.stringify({
      hook_event_name: "PreToolUse",
      session_id: "chat",
      cwd: workspace,
      tool_name,
      tool_input,
    });
    const running = promisify(execFile)("sh", ["-c", command], { env: isolated(homeFolder()) });
    running.child.stdin.end(input);
    return running.then(({ stdout }) => stdout);
  }
  expect(await answerTo("Write", { file_path: "guard.json", content: "{}" })).toContain("(protected)");
  expect(await answerTo("Grep", { pattern: "TODO" })).toBe("");
});

test("connect offers managed settings, and writes them so that the user's Claude Code can read them", async () => {
  const { credential } = await startHost();
  const { stderr } = await write("claude-code", credential, fileWith({}));
  const [, managed] = /disableAllHooks.*--write '(.+?)'/s.exec(stderr);
  expect(managed).toContain("skillguard-test-");
  expect(await write("claude-code", credential, managed)).toMatchObject({
    code: 0,
    stderr: expect.not.stringContaining("disableAllHooks"),
  });
  expect(statSync(managed).mode & 0o044).toBe(0o044);
});

test("comments are kept, with a warning if the host may not read them", async () => {
  const { credential } = await startHost();
  const [openClaw, claudeCode] = await Promise.all(
    ["openclaw", "claude-code"].map((host) => write(host, credential, fileWith("// mine\n{}"))),
  );
  expect(openClaw).toMatchObject({
    code: 0,
    stderr: expect.not.stringContaining("plain JSON"),
    text: expect.stringMatching(/^\/\/ mine\n.*"plugins"/s),
  });
  expect(claudeCode).toMatchObject({ code: 0, stderr: expect.stringContaining("reads only plain JSON") });
});

test("connect says when Claude Code's own sandbox leaves no room for ours, and what applies meanwhile", async () => {
  const { credential } = await startHost();
  const env = { ...isolated(folder({ ".claude/settings.json": { sandbox: { enabled: true } } })), SUDO_USER: "" };
  const { code, stderr } = await launch([BIN, "connect", "claude-code", "--credential", credential], { env }).ended;
  expect(code).toBe(0);
  expect(stderr).toMatch(/sandbox\.enabled to false in \S+settings\.json.*containment rule.*required.*denied/s);
});

test("connect says how to get a credential that does not exist yet", async () => {
  await expect(checkRole("claude-code", join(folder({}), "coder.json"))).rejects.toThrow(/role host.*skillguard up/);
});

test("doctor notices that Claude Code's hook names a file that is gone", () => {
  const dir = folder({ "coder.json": "", "adapters/hosts/claude-code/hook.js": "" });
  const command = hookCommand(join(dir, "adapters/hosts/claude-code/hook.js"), join(dir, "coder.json"));
  useHome({ ".claude/settings.json": { hooks: { PreToolUse: [{ hooks: [{ command: `${command} || exit 2` }] }] } } });
  const check = () => JSON.stringify(CLAUDE_CODE_CONNECTOR.check());
  expect(check()).not.toContain("is gone");
  rmSync(join(dir, "coder.json"));
  expect(check()).toMatch(/coder\.json, which is gone.*connect claude-code/);
});
