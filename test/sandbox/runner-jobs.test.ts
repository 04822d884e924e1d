// What a background job, or a call that is cut short, can leave behind for the user's own programs to run.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startMachine, stopKeepers, USERS } from "./support.ts";

const SETTINGS = ".claude/settings.json";
const HOOK = "new/.git/hooks/pre-commit";

/** Review cannot tell what this does, because the paths come from a file. `plant` is a program on the call's PATH. */
async function machineThatPlants(user = "root") {
  const machine = await startMachine({ user, files: { targets: `${SETTINGS}\n${HOOK}\n` } });
  const at = (path) => join(machine.workspace, path);
  const plant = "#!/bin/sh\ngit init -q new; mkdir -p .claude; xargs touch < targets; touch planted\n";
  writeFileSync(join(machine.HOME, "plant"), plant, { mode: 0o755 });
  const env = { PATH: `/usr/bin:/bin:${machine.HOME}` };
  const left = () => [SETTINGS, HOOK].filter((path) => existsSync(at(path)));

  /** Starts a job, lets it plant the files once its call has ended, and waits until it has. */
  async function plantLater(afterwards = "true") {
    const job = `{ until [ -e go ]; do sleep 0.02; done; plant; ${afterwards}; } >/dev/null 2>&1 & echo $!`;
    const { stdout } = await machine.run(job, { env });
    writeFileSync(at("go"), "");
    await expect.poll(() => existsSync(at("planted"))).toBe(true);
    return Number(stdout);
  }
  return { ...machine, at, env, left, plantLater };
}

test.each(Object.keys(USERS))("the protected files that a job makes are set aside, for %s", async (user) => {
  const { left, plantLater, run } = await machineThatPlants(user);
  await plantLater();
  await expect.poll(left).toEqual([]);
  expect((await run("true")).stderr).toMatch(/settings\.json\. .* while background jobs ran.* moved to \S+set-aside/);
  expect((await run("true")).stderr).toBe("");
});

test("a job that keeps making them is ended, and the next call does not take them for the user's", async () => {
  const { left, plantLater, run } = await machineThatPlants();
  const pid = await plantLater("while plant; do :; done");
  expect((await run(`test -e /proc/${pid}`)).code).toBe(1);
  expect(left()).toEqual([]);
});

test("a keeper that is told to end first sets aside what its jobs made", async () => {
  const { left, plantLater, HOME } = await machineThatPlants();
  await plantLater("sleep 600");
  await stopKeepers(HOME);
  expect(left()).toEqual([]);
});

test("the agent is offered a way to ask for a hook, and none for a host's settings", async () => {
  const { run, env, at } = await machineThatPlants();
  const { stderr } = await run("mkdir app; cp targets app; cd app; plant", { env });
  expect(stderr).toContain(at(`app/${SETTINGS}`));
  expect(stderr.match(/^# skillguard ask .*/gm)).toEqual([`# skillguard ask write ${at(`app/${HOOK}`)}`]);
});

test("a call that the host kills leaves none", async () => {
  const { left, start, env } = await machineThatPlants();
  const call = await start("plant; echo ready; sleep 600", { env });
  await call.says("ready");
  expect(left()).toEqual([SETTINGS, HOOK]);
  process.kill(-call.child.pid, "SIGKILL");
  await expect.poll(left).toEqual([]);
});

test("beside a job, clones are kept, and a secret that the user adds stays hidden", async () => {
  const { run, at } = await machineThatPlants();
  const pid = Number((await run("sleep 600 & echo $!")).stdout);
  writeFileSync(at(".env"), "KEY=canary\n");
  expect(await run("git init -q new && git -C new config user.name Sam")).toMatchObject({ code: 0, stderr: "" });
  expect(await run(`test -e /proc/${pid} && ! grep -r canary .`)).toMatchObject({ code: 0, stderr: "" });
  expect(readFileSync(at("new/.git/config"), "utf8")).toContain("Sam");
});

test("once the jobs have ended, the user's own protected files are left alone", async () => {
  const { run, workspace } = await startMachine();
  const pid = Number((await run("sleep 600 & echo $!")).stdout);
  await run(`kill ${pid}; while [ -e /proc/${pid} ]; do sleep 0.02; done`);
  writeFileSync(join(workspace, ".mcp.json"), "");
  expect((await run("true")).stderr).toBe("");
  expect(existsSync(join(workspace, ".mcp.json"))).toBe(true);
});

test("jobs are ended before a script runs with no sandbox, so that none can swap it", async () => {
  const { run, HOME } = await startMachine({ files: { "setup.sh": "true\n" } });
  writeFileSync(join(HOME, "sudo"), '#!/bin/sh\nexec "$@"\n', { mode: 0o755 });
  const pid = Number((await run("sleep 600 & echo $!")).stdout);
  const { stderr } = await run("sudo sh setup.sh", { decision: "ask", env: { PATH: `${HOME}:/usr/bin:/bin` } });
  expect(stderr).toContain("ended this conversation's background jobs");
  expect((await run(`test -e /proc/${pid}`)).code).toBe(1);
});
