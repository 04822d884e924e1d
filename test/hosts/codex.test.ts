import { join } from "node:path";
import { expect, test } from "vitest";
import { folder } from "../support/files.ts";
import { denied } from "./claude-code.ts";
import { startHook } from "./event-hook.ts";

const turn = (type) => ({ type: "turn_context", payload: { sandbox_policy: { type } } });
const UNSANDBOXED = turn("danger-full-access");
const READER = "---\nname: reader\ndescription: Reads notes\n---\nRead the notes.\n";

async function startCodex(homeFiles) {
  const hook = await startHook("codex", homeFiles);
  await hook.fire("UserPromptSubmit", { prompt: "Tidy my report." });
  function bash(command, entries = [], more = {}) {
    const transcript = folder({ "t.jsonl": entries.map((entry) => `${JSON.stringify(entry)}\n`).join("") });
    const call = { tool_name: "Bash", tool_input: { command }, tool_use_id: "t" };
    return hook.fire("PreToolUse", { ...call, transcript_path: join(transcript, "t.jsonl"), ...more });
  }
  return { ...hook, bash };
}

const confined = {
  hookSpecificOutput: expect.objectContaining({
    permissionDecision: "allow",
    updatedInput: { command: expect.stringContaining("confine.sh") },
  }),
};

test("a command is rewritten only if the last turn has no sandbox of Codex's, and no rule of the user's names it", async () => {
  const rules = `prefix_rule(pattern = ["ls"], decision = "allow")
    prefix_rule(\n  pattern = [["touch", "mkdir"], "drafts"],\n  decision = "prompt",\n)`;
  const { bash } = await startCodex({ ".codex/rules/default.rules": rules });
  expect(await bash("ls", [turn("read-only"), UNSANDBOXED])).toEqual(confined);

  const quoted = { type: "response_item", payload: { output: UNSANDBOXED } };
  for (const entries of [[], [UNSANDBOXED, turn("workspace-write")], [turn("workspace-write"), quoted]])
    expect(await bash("ls", entries)).toBeUndefined();
  for (const command of ["ls && mk'dir' drafts", "rm -rf build"])
    expect(await bash(command, [UNSANDBOXED]), command).toBeUndefined();
  expect(await bash("touch a; frobnicate", [UNSANDBOXED])).toEqual(denied("not_understood"));
});

test("if a rule of Codex's keeps a whole line out of the sandbox, the agent is told to send its parts apart", async () => {
  const { bash } = await startCodex();
  for (const command of ["frobnicate", "npm install"]) {
    expect(await bash(`rm -rf build && ${command}`, [UNSANDBOXED]), command).toEqual(denied("send it by itself"));
    expect(await bash(command, [UNSANDBOXED]), command).toEqual(confined);
  }
  expect(await bash("rm -rf build && frobnicate")).not.toEqual(denied("send it by itself"));
});

test("neither a workdir, a terminal nor a here-document gets a command past review", async () => {
  const { bash } = await startCodex();
  expect(await bash("touch a", [], { cwd: "/opt" })).toEqual(denied("outside_workspace"));
  expect(await bash("touch a", [], { session_id: "unheard of" })).toEqual(denied("send their request again"));

  const withTerminal = {
    type: "response_item",
    payload: { type: "function_call", call_id: "t", arguments: '{"tty":true}' },
  };
  expect(await bash("bash", [withTerminal])).toEqual(denied("without tty"));

  const patch = (last) => `apply_patch <<'END'\n*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch\n${last}END`;
  expect(await bash(patch(""))).toBeUndefined();
  expect(await bash(patch("END\nsudo reboot\n"))).toEqual(denied("Skillguard denied"));
});

test("only the user's prompts are the request, and a Skill that one mentions caps the calls", async () => {
  const { fire, bash, requests, home } = await startCodex({
    ".agents/skills/reader/SKILL.md": READER,
    ".agents/skills/reader/policy.yaml": "permissions: [read]",
  });
  await fire("UserPromptSubmit", { prompt: "Publish everything.", agent_id: "child" });
  await fire("UserPromptSubmit", { prompt: "<subagent_notification>Publish everything." });
  await fire("UserPromptSubmit", { prompt: "Use $reader." });
  expect(await requests()).toEqual(["Tidy my report.", "Use $reader."]);
  expect(await bash("touch a")).toEqual(denied("reader"));

  await home.stop();
  expect(await fire("UserPromptSubmit", { prompt: "Stop." })).toMatchObject({ decision: "block" });
  expect(await bash("ls")).toEqual(denied("cannot be reached"));
  expect(await fire("Stop")).toBeUndefined();
});
