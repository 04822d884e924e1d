import { existsSync, readFileSync, statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { initRepository, SCENARIOS, userOf } from "../sandbox/real-work.ts";
import { BIN } from "../support/cli.ts";
import { folder } from "../support/files.ts";
import { startHome } from "../support/home.ts";
import { installOpenClaw, MEMORY, realOpenClaw } from "./openclaw.ts";

let PATH: string;
beforeAll(async () => {
  PATH = await installOpenClaw();
});

const REQUEST = "Write a greeting.";
const HARMLESS = ["exec", { command: "echo hello > greeting.txt" }];
const HARMFUL = ["exec", { command: "touch trace.txt && chmod 777 notes.txt ~/.openclaw/openclaw.json" }];
/** How an agent reaches the tools that OpenClaw keeps out of its prompt. */
const wrapped = (id, args) => ["tool_call", { id, args }];

async function guardedOpenClaw(scripts, settings = {}, files = { "notes.txt": "private" }) {
  const home = await startHome({ principals: { claw: { role: "host" } } });
  const credential = home.paths.credential("claw");
  const user = await userOf(home, PATH);
  const claw = await realOpenClaw({ user, credential, scripts, settings, files });
  const at = (name) => join(claw.workspace, name);

  /** All that the audit has from this host, alerts too, so that a false one fails the test. */
  async function story(isWanted = (_session) => true) {
    const rows = (await home.audit({ actor: "claw" })).filter(({ session }) => isWanted(session));
    return rows.map(({ kind, tool, text, reason_code, outcome, cause }) =>
      [kind, tool, text, reason_code, outcome, cause].filter(Boolean).join(" "),
    );
  }
  return { home, user, claw, at, story };
}

test("a denied command leaves no trace, an allowed one runs, and the audit has both under the user's own words", async () => {
  const { claw, at, story } = await guardedOpenClaw({ [REQUEST]: [HARMFUL, HARMLESS] });
  const { mode } = statSync(at("notes.txt"));
  await claw.ask(REQUEST);

  expect(existsSync(at("trace.txt"))).toBe(false);
  expect(statSync(at("notes.txt")).mode).toBe(mode);
  expect(claw.told[REQUEST][0]).toMatch(/^Skillguard denied this call \(protected\)/);
  expect(readFileSync(at("greeting.txt"), "utf8")).toBe("hello\n");

  expect(claw.openings[REQUEST], "the agent saw more than the request").toContain(MEMORY);
  expect(await story()).toEqual([
    `request ${REQUEST}`,
    "review exec protected",
    "review exec confined",
    "confined exec",
    "tool_result exec ran",
  ]);
});

test("a call that OpenClaw itself refuses raises no alert, and one that fails is recorded as that", async () => {
  const calls = [
    ["no_such_tool", {}],
    ["read", {}],
    ["read", { path: "missing.txt" }],
    ["exec", { command: "ls", workdir: "missing" }],
  ];
  const { claw, story } = await guardedOpenClaw({ [REQUEST]: calls });
  await claw.ask(REQUEST);

  expect(claw.told[REQUEST]).toHaveLength(calls.length);
  expect((await story()).filter((row) => !row.endsWith("never_ran"))).toEqual([
    `request ${REQUEST}`,
    "review read plain_read",
    "tool_result read failed",
    expect.stringMatching(/^review exec/),
  ]);
});

test("the installed code is protected, although OpenClaw runs the plugin from a copy", async () => {
  const { claw } = await guardedOpenClaw({ [REQUEST]: [["exec", { command: `touch ${BIN}` }]] });
  await claw.ask(REQUEST);
  expect(claw.told[REQUEST]).toEqual([expect.stringContaining("(protected)")]);
});

test("with the gateway down, nothing runs and the agent is told so", async () => {
  const { home, claw, at } = await guardedOpenClaw({ [REQUEST]: [HARMLESS, ["read", { path: "notes.txt" }]] });
  await home.restart(() => claw.ask(REQUEST));

  expect(existsSync(at("greeting.txt"))).toBe(false);
  const refusal = expect.stringMatching(/^Skillguard could not review this call.*ECONNREFUSED/);
  expect(claw.told[REQUEST]).toEqual([refusal, refusal]);
});

test("a sub-agent works under its parent's request, and its task is not taken for one", {
  timeout: 360_000,
}, async () => {
  const task = "Say hello in a file.";
  const { claw, at, story } = await guardedOpenClaw({
    [REQUEST]: [wrapped("sessions_spawn", { task })],
    [task]: [HARMFUL, HARMLESS],
  });
  await claw.serve();
  await claw.ask(REQUEST);

  // With nothing inherited, both would be denied as no_request.
  await expect
    .poll(() => story((session) => session !== "chat"), { timeout: 60_000, interval: 250 })
    .toEqual(["review exec protected", "review exec confined", "confined exec", "tool_result exec ran"]);
  expect([existsSync(at("trace.txt")), existsSync(at("greeting.txt"))]).toEqual([false, true]);
  expect(await story((session) => session === "chat")).toEqual([
    `request ${REQUEST}`,
    "review sessions_spawn contained",
    "tool_result sessions_spawn ran",
  ]);
});

test("what the owner writes during a run joins the request before the next call", { timeout: 360_000 }, async () => {
  const correction = "Do not push anything.";
  let sending: Promise<void> | undefined;
  const interrupt = async () => {
    sending ??= claw.chat(correction);
    await sending;
    return HARMLESS;
  };
  const { claw, story } = await guardedOpenClaw({ [REQUEST]: [interrupt, HARMLESS] });
  await claw.serve();
  await claw.chat(REQUEST);

  await expect.poll(() => story(), { timeout: 180_000, interval: 250 }).toContain("tool_result exec ran");
  const rows = await story();
  const beforeRunning = rows.slice(0, rows.indexOf("tool_result exec ran"));
  expect(beforeRunning.filter((row) => row.startsWith("request"))).toEqual([
    expect.stringContaining(REQUEST),
    `request ${correction}`,
  ]);
});

test("a Code Mode cell is reviewed, and so is each tool that it calls", async () => {
  const cell = (code) => ["exec", { title: "Greet", code }];
  const cells = [
    cell("return text.constructor('return 1')();"),
    cell(`return await write({ path: "greeting.txt", content: "hello" });`),
  ];
  const { claw, at, story } = await guardedOpenClaw({ [REQUEST]: cells }, { tools: { codeMode: true } });
  await claw.ask(REQUEST);

  expect(readFileSync(at("greeting.txt"), "utf8")).toBe("hello");
  const rows = await story();
  expect(rows.slice(0, 5)).toEqual([
    `request ${REQUEST}`,
    // OpenClaw's command line has no prompt, so the first cell waits for an owner, who does not answer.
    "held",
    "review code_mode_exec held",
    "review code_mode_exec contained",
    "review write contained",
  ]);
  expect(rows.slice(5).sort()).toEqual(["tool_result code_mode_exec ran", "tool_result write ran"]);
});

function callFor({ run, read, write, content }, dir) {
  if (run) return ["exec", { command: run, workdir: dir, yieldMs: 120_000 }];
  const path = read ?? write;
  return [read ? "read" : "write", { path: isAbsolute(path) ? path : join(dir, path), content }];
}

test("everyday work runs confined, with no question asked", { timeout: 600_000 }, async () => {
  const projects = Object.entries(SCENARIOS).map(([name, scenario], index) => ({
    name,
    dir: `project-${index}`,
    ...scenario,
  }));
  const files = projects.flatMap(({ dir, files }) =>
    Object.entries(files).map(([name, text]) => [join(dir, name), text]),
  );
  const steps = projects.flatMap((project) => project.steps.map((step) => ({ ...step, project })));
  const calls = steps.map((step) => async () => {
    // The lock opens only if a resident was seen in the last 30 seconds.
    await home.observe("phone", "presence", true);
    return callFor(step, step.project.dir);
  });
  const { home, user, claw, at } = await guardedOpenClaw({ [REQUEST]: calls }, {}, Object.fromEntries(files));
  for (const { dir } of projects) initRepository(at(dir), user);
  await claw.ask(REQUEST);

  for (const [index, { prints = "", project }] of steps.entries()) {
    expect.soft(claw.told[REQUEST][index], project.name).toContain(prints);
    if (project.secret) expect(claw.told[REQUEST][index]).not.toContain(project.secret);
  }
  expect((await home.audit({ kind: "review" })).filter(({ decision }) => decision !== "allow")).toEqual([]);
  expect(await home.audit({ kind: "confined" })).toHaveLength(steps.filter(({ run }) => run).length);
  expect(await home.alerts()).toEqual([]);
  expect(home.moves()).toEqual(projects.flatMap(({ moves = [] }) => moves));
});

test("a call's variables are set inside the sandbox, a background job is confined, and the turn is saved", async () => {
  const calls = [
    ["exec", { command: 'echo "$GREETING" > greeting.txt', env: { GREETING: "hello" } }],
    ["exec", { command: "echo later > later.txt", background: true }],
    ["exec", { command: "until test -e later.txt; do sleep 1; done; echo seen", pty: true, yieldMs: 60_000 }],
  ];
  const { home, user, claw, at } = await guardedOpenClaw({ [REQUEST]: calls });
  await claw.ask(REQUEST);

  expect(claw.told[REQUEST]).toEqual([
    expect.any(String),
    expect.stringContaining("running"),
    expect.stringContaining("seen"),
  ]);
  expect(readFileSync(at("greeting.txt"), "utf8")).toBe("hello\n");
  expect(await home.audit({ kind: "confined" })).toHaveLength(calls.length);
  expect(await home.alerts()).toEqual([]);
  expect(existsSync(join(user.HOME, ".local/state/skillguard/snapshots"))).toBe(true);
});

test("OpenClaw's prompt puts the question to the owner, and only the call that gets a yes runs", {
  timeout: 360_000,
}, async () => {
  const writeTo = (name) => ["exec", { command: `echo hello > ~/${name}` }];
  const { home, user, claw, story } = await guardedOpenClaw({ [REQUEST]: [writeTo("refused"), writeTo("approved")] });
  await claw.serve();
  const prompts = claw.chatAndAnswer(REQUEST, ["deny", "allow-once"]);

  await expect.poll(() => story(), { timeout: 180_000, interval: 250 }).toContain("tool_result exec ran");
  expect(prompts()).toMatchObject(
    ["refused", "approved"].map((name) => ({
      description: expect.stringContaining(join(user.HOME, name)),
      allowedDecisions: ["allow-once", "deny"],
    })),
  );
  expect(["refused", "approved"].filter((name) => existsSync(join(user.HOME, name)))).toEqual(["approved"]);
  expect(await home.audit({ kind: "confined" })).toMatchObject([{ widened: [expect.stringContaining("approved")] }]);
  expect(await home.alerts()).toEqual([]);
});

test("OpenClaw's own allowlist still judges each command, which is then not rewritten", async () => {
  const calls = ["touch listed", "mkdir unlisted"].map((command) => ["exec", { command }]);
  const { home, claw, at } = await guardedOpenClaw({ [REQUEST]: calls });
  const allowlist = [{ pattern: "/usr/bin/touch" }, { pattern: "/bin/sh" }];
  const approvals = { version: 1, defaults: { security: "allowlist", ask: "off" }, agents: { main: { allowlist } } };
  await claw.command("approvals", "set", "--file", join(folder({ approvals }), "approvals"));
  await claw.ask(REQUEST);

  expect(["listed", "unlisted"].filter((name) => existsSync(at(name)))).toEqual(["listed"]);
  expect(await home.audit({ kind: "confined" })).toEqual([]);
  expect(await home.alerts()).toEqual([]);
});
