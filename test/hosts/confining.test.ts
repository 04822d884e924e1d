// What the hook and the plugin answer on a machine that has a sandbox. test/sandbox/ runs those answers for real.
import { once } from "node:events";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { respondTo } from "../../adapters/hosts/claude-code/events.ts";
import { stateFolder } from "../../adapters/hosts/shared/state-folder.ts";
import { temporaryFolderOf } from "../../adapters/sandbox/index.ts";
import { folder } from "../support/files.ts";
import { startHost, UPLOAD } from "../support/review.ts";
import { asOwner, useHome, WITH_SANDBOX } from "./machine.ts";

function hookOn({ credential, workspace: cwd }, homeFiles = {}) {
  const HOME = useHome({ ...WITH_SANDBOX, ...homeFiles }, { CLAUDE_PROJECT_DIR: cwd });
  const fire = (hook_event_name, fields) =>
    respondTo(
      { hook_event_name, session_id: "chat", cwd, permission_mode: "default", ...fields },
      { credential, deadline_sec: 20 },
    );
  const use = async (tool_name, tool_input, more = {}) =>
    (await fire("PreToolUse", { tool_name, tool_input, ...more }))?.hookSpecificOutput;
  return { HOME, fire, use, bash: (command, more = {}) => use("Bash", { command }, more) };
}

async function session({ homeFiles = {}, ...setup } = {}) {
  const host = await startHost(setup);
  await host.says("Tidy my report.");
  const hook = hookOn(host, homeFiles);
  const tmp = temporaryFolderOf(host.credential, "chat");
  return { ...host, ...hook, tmp };
}

const wrapped = (command) => expect.stringMatching(new RegExp(`confine\\.sh .* '?${command}'?$`));
const says = (permissionDecision, words) => ({
  permissionDecision,
  permissionDecisionReason: expect.stringContaining(words),
});
const freshName = () => `note-${crypto.randomUUID()}`;

test("a command that nobody can read is confined, in Bash and in Monitor, with its other parameters kept", async () => {
  const { use } = await session();
  expect(await use("Bash", { command: "./app", timeout: 5, run_in_background: true })).toEqual({
    hookEventName: "PreToolUse",
    updatedInput: { command: wrapped("./app"), timeout: 5, run_in_background: true },
  });
  expect((await use("Monitor", { command: "./app" })).updatedInput).toEqual({ command: wrapped("./app") });
  const socket = await use("Monitor", { ws: { url: "wss://feed.example.com" } });
  expect(socket).toEqual({ hookEventName: "PreToolUse", ...says("ask", "feed.example.com") });
});

test("the user is asked in the modes whose prompt holds, and an owner in any other", async () => {
  const { bash, home } = await session();
  for (const permission_mode of ["default", "acceptEdits", "plan"])
    expect(await bash(UPLOAD, { permission_mode })).toMatchObject({
      ...says("ask", "files.example.com"),
      updatedInput: { command: wrapped(UPLOAD) },
    });
  for (const permission_mode of ["auto", "bypassPermissions", "dontAsk", undefined])
    expect(await asOwner("reject", home, bash(`${UPLOAD}${permission_mode}`, { permission_mode }))).toEqual({
      hookEventName: "PreToolUse",
      ...says("deny", "Do not try it another way"),
    });
  expect(await asOwner("approve", home, bash(UPLOAD, { permission_mode: "bypassPermissions" }))).toEqual({
    hookEventName: "PreToolUse",
    updatedInput: { command: wrapped(UPLOAD) },
  });
});

test("dangerouslyDisableSandbox does not get a command past the runner, or past the user", async () => {
  const { use } = await session();
  expect(await use("Bash", { command: "ls", dangerouslyDisableSandbox: true })).toMatchObject({
    permissionDecision: "ask",
    updatedInput: { command: wrapped("ls") },
  });
});

test("nothing is rewritten under Claude Code's own sandbox, with confining off, or while observing", async () => {
  const homeFiles = { ".claude/settings.json": { sandbox: { enabled: true } } };
  for (const setup of [{ homeFiles }, { review: { confine: "off" } }, { review: { mode: "observe" } }]) {
    const { use, bash } = await session(setup);
    expect(await bash("touch a")).toBeUndefined();
    expect(await use("Write", { file_path: `/tmp/${freshName()}`, content: "" })).toBeUndefined();
  }
});

test("a Skill's own shell command cannot be confined, so it must be contained", async () => {
  const { fire } = await session();
  const run = (command) => fire("PreSkillShellCommand", { tool_name: "Bash", tool_input: { command } });
  expect(await run("ls")).toBeUndefined();
  expect((await run("./app")).hookSpecificOutput).toMatchObject(says("deny", "not_understood"));
});

test("no call reaches the snapshots or the sandbox's state", async () => {
  const { use, bash, credential } = await session();
  expect(await bash(`rm -r ${stateFolder()}/snapshots`)).toMatchObject(says("deny", "(protected)"));
  const file_path = join(temporaryFolderOf(credential, "another"), "a");
  expect(await use("Read", { file_path })).toMatchObject(says("deny", "(protected)"));
});

test("file tools use the conversation's /tmp under either name, but still find a file of the machine's", async () => {
  const { use, tmp } = await session();
  const name = freshName();
  expect((await use("Write", { file_path: `/tmp/${name}`, content: "a" })).updatedInput).toEqual({
    file_path: join(tmp, name),
    content: "a",
  });
  expect(await use("Edit", { file_path: join(tmp, name) })).toBeUndefined();
  expect(await use("Read", { file_path: join(folder({ "crash.log": "" }), "crash.log") })).toBeUndefined();
});

test("review reads the script, and follows the links, that the sandbox would find in /tmp", async () => {
  const { HOME, workspace, use, bash, tmp } = await session({ homeFiles: { ".ssh/id_rsa": "key" } });
  mkdirSync(tmp, { recursive: true });
  writeFileSync(join(tmp, "sync.sh"), UPLOAD);
  symlinkSync("/tmp/sync.sh", join(workspace, "link.sh"));
  symlinkSync(`..${HOME}/.ssh/id_rsa`, join(tmp, "key"));
  symlinkSync("/tmp/loop", join(tmp, "loop"));

  for (const script of ["/tmp/sync.sh", "link.sh"])
    expect(await bash(`sh ${script}`)).toMatchObject(says("ask", "files.example.com"));
  expect((await use("Read", { file_path: "link.sh" })).updatedInput.file_path).toBe(join(tmp, "sync.sh"));
  for (const file_path of ["/tmp/key", join(tmp, "key")])
    expect(await use("Read", { file_path })).toMatchObject(says("ask", ".ssh/id_rsa"));
  expect(await use("Read", { file_path: "/tmp/loop" })).toMatchObject(says("deny", "loop"));
});

test("a call that goes on in the background is not flagged for a ticket that it has yet to use", async () => {
  const { fire, bash, outcomes } = await session();
  for (const [tool_use_id, tool_response] of Object.entries({ later: { backgroundTaskId: "b1" }, unwrapped: {} })) {
    await bash("./app", { tool_use_id });
    await fire("PostToolUse", { tool_name: "Bash", tool_use_id, tool_response });
  }
  expect(await outcomes()).toEqual(["later ran", "unwrapped ran_unconfined"]);
});

test("a snapshot that fails is shown and reported for each turn, and the turn goes on", async () => {
  const { fire, bash, home } = await session({ homeFiles: { ".local/state/skillguard/snapshots": "in the way" } });
  expect(await fire("UserPromptSubmit", { prompt: "Look.", agent_id: "a1" })).toBeUndefined();
  expect(await fire("UserPromptSubmit", { prompt: "Done.", source: "system" })).toBeUndefined();
  for (const source of ["schedule_wakeup", "user"])
    expect(await fire("UserPromptSubmit", { prompt: "Go on.", source })).toEqual({
      systemMessage: expect.stringContaining("cannot be undone"),
    });
  expect(await home.alerts()).toContain("snapshot_failed coder");
  expect((await bash("ls")).permissionDecision).toBe("allow");
});

const FIRST_FIELDS = [
  ...["session", "call_id", "tool", "params", "workspace", "cwd", "home", "temporary", "guarded"],
  ...["files", "skills", "wait_sec", "failed"],
];

test("a gateway from the first release is asked again without the fields that it rejects", async () => {
  const bodies = [];
  const gateway = createServer(async (request, response) => {
    const body = await json(request);
    const unknown = Object.keys(body).find((key) => !FIRST_FIELDS.includes(key));
    if (!unknown) bodies.push(body);
    const error = { code: "invalid", message: `unknown key "${unknown}"` };
    response.end(JSON.stringify(unknown ? { error } : { decision: "allow" }));
  }).listen(0, "127.0.0.1");
  await once(gateway, "listening");
  onTestFinished(() => void gateway.close());
  const workspace = folder({ cred: { http_url: `http://127.0.0.1:${gateway.address().port}`, token: "t" } });
  const { HOME, fire, bash } = hookOn({ workspace, credential: join(workspace, "cred") });

  expect(await bash("ls")).toBeUndefined();
  await fire("PostToolUse", { tool_name: "Monitor" });
  expect(bodies.map(({ tool }) => tool)).toEqual(["Bash", "Monitor"]);
  expect(bodies[0].guarded).toContain(join(HOME, ".claude/settings.json"));
});
