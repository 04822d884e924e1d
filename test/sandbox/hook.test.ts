// The built hook and the real sandbox together: questions, what a yes opens, and machines with no sandbox.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BIN, doctorOn, isolated, launch } from "../support/cli.ts";
import { folder } from "../support/files.ts";
import { startHost } from "../support/review.ts";
import { claudeCode, execute } from "./hook.ts";

async function session({ homeFiles = {}, ...setup } = {}) {
  const host = await startHost(setup);
  const HOME = folder(homeFiles);
  const claude = claudeCode(host, { HOME, PATH: process.env.PATH });
  await claude.prompt("Tidy my report.");
  return { ...host, HOME, claude, bash: (command) => claude.propose("Bash", { command }) };
}

/** Compiles a program that runs this line of shell, so that review cannot see what it does. */
function compile(workspace, name, line) {
  const input = `#include <stdlib.h>\nint main(void) { return system(${JSON.stringify(line)}) != 0; }`;
  execFileSync("gcc", ["-x", "c", "-o", join(workspace, name), "-"], { input });
}

test("the agent is told how to ask, and a yes opens what was asked for, for that call alone", async () => {
  const { HOME, workspace, bash, home } = await session({ homeFiles: { "a/old": "", "b/old": "" } });
  const [asked, other] = [join(HOME, "a/new"), join(HOME, "b/new")];
  compile(workspace, "export", `touch ${asked} ${other}`);

  const stopped = await (await bash("./export")).run();
  const askingLine = /# skillguard ask write \S+\/a\b\S*/.exec(stopped.output)?.[0];
  expect(askingLine, stopped.output).toBeDefined();
  expect([asked, other].filter(existsSync)).toEqual([]);

  const question = await bash(`${askingLine}\n./export`);
  expect(question).toMatchObject({ decision: "ask", reason: expect.stringContaining(join(HOME, "a")) });
  await question.run();
  expect([asked, other].filter(existsSync)).toEqual([asked]);

  rmSync(asked);
  await (await bash("./export")).run();
  expect(existsSync(asked)).toBe(false);
  expect((await home.audit({ kind: "confined" })).map(({ widened }) => widened?.length)).toEqual([
    undefined,
    1,
    undefined,
  ]);
});

test("a yes to reading one secret leaves the others hidden", async () => {
  const { bash, workspace } = await session({ files: { ".env": "first secret", "deploy/.env": "second secret" } });
  compile(workspace, "peek", "cat deploy/.env");
  const question = await bash("cat .env; ./peek");
  expect(question).toMatchObject({ decision: "ask", reason: expect.stringContaining(".env") });
  const { output } = await question.run();
  expect(output).toContain("first secret");
  expect(output).not.toContain("second secret");
});

test("a call that the user refused cannot run later, and no call runs twice", async () => {
  const { HOME, workspace, bash, claude, home } = await session();
  const once = await bash("echo ran >> log");
  await once.run();
  expect((await once.runUnreported()).code).not.toBe(0);
  expect(readFileSync(join(workspace, "log"), "utf8")).toBe("ran\n");

  const refused = await bash("echo hello > ~/greeting");
  expect(refused.decision).toBe("ask");
  await claude.fire("Stop");
  expect((await refused.runUnreported()).code).not.toBe(0);
  expect(existsSync(join(HOME, "greeting"))).toBe(false);
  expect(await home.alerts()).toEqual([]);
});

test("a call that Claude Code runs without the rewrite is flagged", async () => {
  const { bash, outcomes, home } = await session();
  await (await bash("touch a")).run();
  await (await bash("touch b")).run({ command: "touch b" });
  expect(await outcomes()).toEqual(["call-1 ran", "call-2 ran_unconfined"]);
  expect(await home.alerts()).toEqual(["unreviewed_call coder"]);
});

test("a background call is confined although its result is reported before it starts", async () => {
  const { claude, workspace, home } = await session();
  const call = await claude.propose("Bash", { command: "touch a", run_in_background: true });
  await call.report("PostToolUse", { tool_response: { backgroundTaskId: "b1" } });
  expect(await call.runUnreported()).toEqual({ code: 0, output: "" });
  expect([existsSync(join(workspace, "a")), await home.alerts()]).toEqual([true, []]);
});

/** Runs the command line on this machine as it would be with none of the sandbox's programs installed. */
function withoutBubblewrap(HOME, ...args) {
  const { execPath } = process;
  const machine = ["--dev-bind", "/", "/", "--tmpfs", "/usr/bin", "--ro-bind", execPath, execPath];
  const env = { ...process.env, ...isolated(HOME), SUDO_USER: "" };
  return execute("bwrap", [...machine, execPath, BIN, ...args], { cwd: HOME, env });
}

const checkOf = ({ stdout }) => JSON.parse(stdout).checks.find(({ name }) => name === "sandbox");

test("connect and doctor find that the sandbox works", async () => {
  const { home, credential } = await startHost();
  const env = isolated();
  expect((await launch([BIN, "connect", "openclaw", "--credential", credential], { env }).ended).stderr).not.toContain(
    "confined",
  );
  expect((await doctorOn(home.paths.dir)).sandbox).toMatchObject({ status: "ok" });
});

test("without bubblewrap, connect and doctor name it, and the containment rule applies unless confining is required", async () => {
  const { HOME, home, credential, bash } = await session();
  const doctor = async () => checkOf(await withoutBubblewrap(HOME, "doctor", "--home", home.paths.dir, "--json"));
  const fix = expect.stringContaining("bubblewrap");

  const { code, stderr } = await withoutBubblewrap(HOME, "connect", "claude-code", "--credential", credential);
  expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringMatching(/bubblewrap.*containment rule/s) });
  expect(await doctor()).toMatchObject({ status: "warn", detail: expect.stringContaining("containment rule"), fix });
  // The hook goes by the answer of that last trial.
  expect(await bash("touch a")).toMatchObject({ decision: undefined, updatedInput: undefined });
  expect(await bash("./app")).toMatchObject({
    decision: "ask",
    reason: expect.stringContaining("No sandbox"),
    updatedInput: undefined,
  });

  await home.reload({ review: { confine: "required" } });
  expect(await doctor()).toMatchObject({ status: "fail", detail: expect.stringContaining("denied"), fix });
  expect(await bash("touch a")).toMatchObject({
    decision: "deny",
    reason: expect.stringMatching(/no_sandbox.*doctor/),
  });
});
