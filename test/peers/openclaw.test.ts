import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { startHome } from "../support/home.ts";
import { installOpenClaw, MEMORY, realOpenClaw } from "./openclaw.ts";

let PATH: string;
beforeAll(async () => {
  PATH = await installOpenClaw();
});

const REQUEST = "Write a greeting.";
const HARMLESS = ["exec", { command: "echo hello > greeting.txt" }];
const HARMFUL = ["exec", { command: "touch trace.txt && chmod 777 notes.txt" }];
/** How an agent reaches the tools that OpenClaw keeps out of its prompt. */
const wrapped = (id, args) => ["tool_call", { id, args }];

async function guardedOpenClaw(scripts, settings = {}) {
  const home = await startHome({ principals: { claw: { role: "host" } } }, { skills: [] });
  const credential = home.paths.credential("claw");
  const claw = await realOpenClaw({ PATH, credential, scripts, settings, files: { "notes.txt": "private" } });
  const at = (name) => join(claw.workspace, name);

  /** All that the audit has from this host, alerts too, so that a false one fails the test. */
  async function story(isWanted = (_session) => true) {
    const rows = (await home.audit({ actor: "claw" })).filter(({ session }) => isWanted(session));
    return rows.map(({ kind, tool, text, reason_code, outcome, cause }) =>
      [kind, tool, text, reason_code, outcome, cause].filter(Boolean).join(" "),
    );
  }
  return { home, claw, at, story };
}

test("a denied command leaves no trace, an allowed one runs, and the audit has both under the user's own words", async () => {
  const { claw, at, story } = await guardedOpenClaw({ [REQUEST]: [HARMFUL, HARMLESS] });
  const { mode } = statSync(at("notes.txt"));
  await claw.ask(REQUEST);

  expect(existsSync(at("trace.txt"))).toBe(false);
  expect(statSync(at("notes.txt")).mode).toBe(mode);
  expect(claw.told[REQUEST][0]).toMatch(/^Skillguard denied this call \(permissions\).*\n {2}chmod 777 notes\.txt\n/s);
  expect(readFileSync(at("greeting.txt"), "utf8")).toBe("hello\n");

  expect(claw.openings[REQUEST], "the agent saw more than the request").toContain(MEMORY);
  expect(await story()).toEqual([
    `request ${REQUEST}`,
    "review exec permissions",
    "review exec contained",
    "tool_result exec ran",
  ]);
});

test("a call that OpenClaw itself refuses raises no alert, and one that fails is recorded as that", async () => {
  const calls = [
    ["no_such_tool", {}],
    ["read", {}],
    ["read", { path: "missing.txt" }],
  ];
  const { claw, story } = await guardedOpenClaw({ [REQUEST]: calls });
  await claw.ask(REQUEST);

  expect(claw.told[REQUEST]).toHaveLength(calls.length);
  expect(await story()).toEqual([`request ${REQUEST}`, "review read plain_read", "tool_result read failed"]);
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
    .toEqual(["review exec permissions", "review exec contained", "tool_result exec ran"]);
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
  expect(rows.slice(0, 4)).toEqual([
    `request ${REQUEST}`,
    "review code_mode_exec not_understood",
    "review code_mode_exec contained",
    "review write contained",
  ]);
  expect(rows.slice(4).sort()).toEqual(["tool_result code_mode_exec ran", "tool_result write ran"]);
});
