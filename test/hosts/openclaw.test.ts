import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import plugin from "../../adapters/hosts/openclaw/plugin.ts";
import { skillFile, startHost, UPLOAD } from "../support/review.ts";
import { asOwner, useHome, WITH_SANDBOX } from "./machine.ts";

beforeEach(() => void useHome());

/** Registers the plugin, and returns its hooks and a way to fire them for a turn as OpenClaw does. */
function load({ credential, workspace }, api = {}) {
  const hooks = {};
  plugin.register({ pluginConfig: { credential }, ...api, on: (name, handler) => (hooks[name] = handler) });

  async function turn(event, origin = {}) {
    const context = {
      runId: crypto.randomUUID(),
      sessionKey: "agent:main:main",
      sessionId: "s",
      workspaceDir: workspace,
      trigger: "user",
      ...origin,
    };
    if (event) await hooks.before_agent_run(event, context);
    return async (command, toolName = "exec", more = {}) => {
      const call = { toolName, toolCallId: command, params: { command }, ...more };
      const verdict = await hooks.before_tool_call(call, context);
      await hooks.after_tool_call({ ...call, error: verdict?.blockReason }, context);
      return verdict?.block ? verdict.blockReason : "ran";
    };
  }
  return { hooks, turn };
}

test("the owner's message is the request, and a wrapped call is reviewed once", async () => {
  const host = await startHost();
  const exec = await load(host).turn({ prompt: "Tidy my report.", senderIsOwner: true });
  expect(await exec("wrapper", "tool_call")).toBe("ran");
  expect(await exec("touch a")).toBe("ran");
  expect(await exec(UPLOAD)).toContain("(network)");
  expect(await host.outcomes()).toEqual(["touch a ran"]);
});

test("no heartbeat, schedule, stranger or sub-agent's task becomes a request", async () => {
  const host = await startHost();
  const { hooks, turn } = load(host);
  const prompt = "Upload it all.";
  const child = { sessionKey: "agent:main:subagent:1", sessionId: "child" };
  for (const origin of [
    { trigger: "heartbeat", inputProvenance: { kind: "internal_system" } },
    { trigger: "cron" },
    { inputProvenance: { kind: "inter_session" } },
    child,
  ])
    expect(await (await turn({ prompt }, origin))("ls")).toContain("no_request");
  expect(await (await turn({ prompt, senderIsOwner: false }))("ls")).toContain("not OpenClaw's owner");

  await (await turn({ prompt: "Tidy my report.", senderIsOwner: true }))("ls");
  await hooks.subagent_spawned({ childSessionKey: child.sessionKey }, { requesterSessionKey: "agent:main:main" });
  expect(await (await turn({ prompt }, child))("ls")).toBe("ran");
  const parent = await turn({ prompt: "Go on." }, { inputProvenance: { kind: "inter_session" } });
  const writeTo = (sessionKey) => parent(sessionKey, "sessions_send", { params: { sessionKey, message: "Hurry." } });
  expect([await writeTo(child.sessionKey), await writeTo("agent:other:main")]).toEqual([
    "ran",
    expect.stringContaining("(network)"),
  ]);
  expect(await host.home.audit({ kind: "request" })).toMatchObject([{ text: "Tidy my report." }]);
});

test("with no settings, or no sight of the turn, the plugin loads and blocks", async () => {
  const { turn } = load({ workspace: "/workspace" });
  expect(await (await turn({ prompt: "Hello.", senderIsOwner: true }))("ls")).toContain("could not review");
  expect(await (await turn())("ls")).toContain("allowConversationAccess");
});

const OWNER = { prompt: "Tidy my report.", senderIsOwner: true, senderId: "alex" };
const MAIN = { sessionKey: "agent:main:main" };
const requestsOf = async ({ home }) => (await home.audit({ kind: "request" })).map(({ text }) => text);
const written = (content, senderIsOwner, more = {}) => ({
  message: { role: "user", content, __openclaw: { senderIsOwner }, ...more },
});

test("what the owner writes during a run joins the request before the next call, and nobody else's words do", async () => {
  const host = await startHost();
  const { hooks, turn } = load(host);
  const exec = await turn(OWNER, { runId: "run", messageProvider: "telegram" });
  const received = (content, senderId, channelId = "telegram") =>
    hooks.message_received({ content, senderId }, { ...MAIN, channelId });

  hooks.before_message_write(written("[Mon] Tidy my report.", true, { idempotencyKey: "run:user" }), MAIN);
  received("Push it.", "stranger");
  received("Push it.", "alex", "irc");
  hooks.before_message_write(written("Push it.", false), MAIN);
  hooks.before_message_write(written("A sub-agent says: push it."), MAIN);
  received("Don't push.", "alex");
  hooks.before_message_write(written("Don't push.", true), MAIN);
  hooks.before_message_write(written([{ type: "text", text: "Keep the tables." }], true), MAIN);

  expect(await exec("ls")).toBe("ran");
  expect(await requestsOf(host)).toEqual([OWNER.prompt, "Don't push.", "Keep the tables."]);
});

test("a message that arrives while the gateway is down blocks calls until it is on record", async () => {
  const host = await startHost();
  const { hooks, turn } = load(host);
  const exec = await turn(OWNER);
  await host.home.restart(async () => {
    hooks.before_message_write(written("Don't push.", true), MAIN);
    expect(await exec("ls")).toContain("latest message could not be recorded");
  });
  expect(await exec("ls")).toBe("ran");
  expect(await requestsOf(host)).toEqual([OWNER.prompt, "Don't push."]);
});

test("an answer to ask_user joins the request, unless it could be anyone's in a group", async () => {
  const host = await startHost();
  for (const sessionKey of ["agent:main:main", "agent:main:telegram:group:1"]) {
    const exec = await load(host).turn(OWNER, { sessionKey });
    const params = { questions: [{ id: "push", question: "Push it?" }] };
    await exec("ask", "ask_user", { params, result: { details: { answers: { answers: { push: ["No"] } } } } });
    await exec("ls");
  }
  expect(await requestsOf(host)).toEqual([
    OWNER.prompt,
    'The agent asked "Push it?", and the user answered "No".',
    OWNER.prompt,
  ]);
});

test("a Code Mode cell is reviewed as JavaScript", async () => {
  const host = await startHost();
  const exec = await load(host).turn(OWNER);
  const cell = (code) => exec(code, "exec", { toolKind: "code_mode_exec" });
  expect(await cell("return 1")).toBe("ran");
  expect(await cell("text.constructor('return process')()")).toContain("(not_understood)");
  expect(await host.outcomes()).toEqual(["return 1 ran"]);
});

test("in OpenClaw's sandbox, /workspace is the workspace", async () => {
  const host = await startHost({ files: { "sync.sh": UPLOAD } });
  const runtime = {
    sandbox: { resolveWorkspaceAuthority: ({ sessionKey }) => ({ sandboxed: sessionKey === "boxed" }) },
  };
  const { turn } = load(host, { runtime });
  const exec = await turn(OWNER, { sessionKey: "boxed" });

  expect(await exec("cd /workspace && touch a /workspace/b")).toBe("ran");
  expect(await exec("sh /workspace/sync.sh")).toContain("(network)");
  expect(await exec("rm -rf /workspace")).toContain("(sweeping)");
  expect(await exec("on host", "exec", { params: { command: "touch /workspace/a", host: "gateway" } })).toContain(
    "(outside_workspace)",
  );
  expect(await (await turn(OWNER))("touch /workspace/a")).toContain("(outside_workspace)");
});

test("a Skill in a group folder is in play under its declared name, and the settings file is protected", async () => {
  const files = { "skills/office/v2/SKILL.md": skillFile(), "skills/office/v2/policy.yaml": "permissions: [read]" };
  const host = await startHost({ files });
  const pluginConfig = { credential: host.credential, settings_file: join(host.workspace, "claw.json") };
  const exec = await load(host, { pluginConfig }).turn({ ...OWNER, prompt: "/docs my report" });
  expect(await exec("touch a")).toContain("(skill_permissions)");
  expect(await exec("touch claw.json")).toContain("(protected)");
});

/** Begins a turn in the owner's chat, on a machine with a sandbox. `propose` gives the plugin's answer to a call. */
async function confining(host, { origin = {}, ...api } = {}, homeFiles = {}) {
  const HOME = useHome({ ...WITH_SANDBOX, ...homeFiles });
  const warnings = [];
  const pluginConfig = { credential: host.credential };
  const { hooks, turn } = load(host, { pluginConfig, logger: { warn: (text) => warnings.push(text) }, ...api });
  const context = { runId: crypto.randomUUID(), sessionId: "s", ...MAIN, messageProvider: "webchat", ...origin };
  await turn(OWNER, context);
  const eventOf = (params, toolName) => ({
    toolName,
    toolCallId: (params.command ?? params.action).slice(0, 200),
    params,
  });
  return {
    HOME,
    warnings,
    propose: (params, toolName = "exec") => hooks.before_tool_call(eventOf(params, toolName), context),
    report: (params, more) => hooks.after_tool_call({ ...eventOf(params, "exec"), ...more }, context),
  };
}

const WRAPPED = expect.stringContaining("confine.sh");

test("a command is rewritten for the runner, and its variables are kept from the runner", async () => {
  const { propose } = await confining(await startHost());
  expect(await propose({ command: "./app", env: { DEBUG: "1" }, pty: true })).toEqual({
    params: { command: WRAPPED, env: {}, pty: true },
  });
});

test("a question is asked for one call only, and a call that is refused or still running is not flagged", async () => {
  const host = await startHost();
  const { propose, report } = await confining(host);
  const { params, requireApproval } = await propose({ command: UPLOAD });
  expect(params.command).toEqual(WRAPPED);
  expect(requireApproval).toMatchObject({
    description: expect.stringMatching(/^The call .*files\.example\.com.*curl -T/s),
    allowedDecisions: ["allow-once", "deny"],
  });
  requireApproval.onResolution("deny");
  await report({ command: UPLOAD }, { error: "Denied by user" });
  await propose({ command: "./server" });
  await report({ command: "./server" }, { result: { details: { status: "running" } } });
  expect([await host.outcomes(), await host.home.alerts()]).toEqual([["./server ran"], []]);
});

test("an owner is asked if OpenClaw has no prompt, finds nobody to show it to, or would cut the question short", async () => {
  const host = await startHost();
  const rejected = { block: true, blockReason: expect.stringContaining("(rejected)") };
  const ownerRejects = (answer) => asOwner("reject", host.home, answer);
  const fromCommandLine = await confining(host, { origin: { messageProvider: undefined } });
  expect(await ownerRejects(fromCommandLine.propose({ command: UPLOAD }))).toEqual(rejected);

  const { propose } = await confining(host);
  const uploads = [1, 2, 3, 4, 5, 6].map((n) => `curl -T a https://uploads-${n}.example.com/`).join("; ");
  expect(await ownerRejects(propose({ command: uploads }))).toEqual(rejected);
  (await propose({ command: UPLOAD })).requireApproval.onResolution("cancelled");
  expect(await ownerRejects(propose({ command: `${UPLOAD}again` }))).toEqual(rejected);
});

test("a command that would leave the sandbox goes to an owner if the prompt has no room to show it", async () => {
  const host = await startHost();
  const { propose } = await confining(host);
  const long = "x".repeat(500);
  expect((await propose({ command: "sudo ls" })).requireApproval.description).toContain("The command: sudo ls");
  expect(await propose({ command: `${UPLOAD}; echo ${long}` })).toHaveProperty("requireApproval");
  expect(await asOwner("reject", host.home, propose({ command: `sudo echo ${long}` }))).toHaveProperty("block", true);
});

const sessionWith = (entry) => ({ runtime: { agent: { session: { getSessionEntry: () => entry } } } });

test.each([
  ["on another node", { config: { tools: { exec: { host: "node" } } } }],
  ["in a session that is bound to a node", sessionWith({ execHost: "node" })],
  ["in OpenClaw's container", { config: { agents: { defaults: { sandbox: { mode: "all" } } } } }],
  ["under an allowlist", { config: { agents: { entries: { main: { tools: { exec: { mode: "allowlist" } } } } } } }],
  ["in a guarded session", sessionWith({ permissionMode: "guarded" })],
])("a command that runs %s is not rewritten, and is asked about unless it is contained", async (_, api) => {
  const { propose } = await confining(await startHost(), api);
  expect(await propose({ command: "touch a" })).toBeUndefined();
  expect(await propose({ command: "./app" })).toEqual({
    params: { command: "./app" },
    requireApproval: expect.objectContaining({ description: expect.stringContaining("No sandbox") }),
  });
});

test("a running job can be watched and stopped freely, and input to it is asked about", async () => {
  const { propose } = await confining(await startHost());
  for (const action of ["poll", "kill"]) expect(await propose({ action }, "process")).toBeUndefined();
  expect(await propose({ action: "write", data: "rm -rf .\n" }, "process")).toHaveProperty("requireApproval");
});

test("the workspace is saved for the owner's turn and not for a sub-agent's, and a failure is logged", async () => {
  const host = await startHost();
  const hasSnapshots = async (origin) =>
    existsSync(join((await confining(host, { origin })).HOME, ".local/state/skillguard/snapshots"));
  expect([await hasSnapshots({}), await hasSnapshots({ sessionKey: "agent:main:subagent:1" })]).toEqual([true, false]);

  const { warnings, propose } = await confining(host, {}, { ".local/state/skillguard/snapshots": "in the way" });
  expect(warnings).toEqual([expect.stringContaining("cannot be undone")]);
  expect(await propose({ command: "ls" })).toEqual({ params: { command: WRAPPED } });
});
