// What the calls of a conversation share, and the life of the keeper that holds it.

import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { cachesFolderOf } from "../../adapters/sandbox/folders.ts";
import { temporaryFolderOf } from "../../adapters/sandbox/index.ts";
import { IDLE_MS, idleTimer } from "../../adapters/sandbox/keeper/idle.ts";
import { prune } from "../../adapters/sandbox/keeper/prune.ts";
import { holdNamespaces } from "../../adapters/sandbox/linux/namespaces.ts";
import { startConfined } from "../../adapters/sandbox/start.ts";
import { isRunning, keepersIn, startMachine, stopKeepers, USERS } from "./support.ts";

const DAY_MS = 86_400_000;
const QUERY = "curl -sS --retry 30 --retry-connrefused --retry-delay 1 http://localhost:8123/page.txt 2>/dev/null";

describe.each(Object.keys(USERS))("for %s", (user) => {
  test("a server that one call starts answers the next, until a later call kills it", async () => {
    const { run } = await startMachine({ user, files: { "page.txt": "hello\n" } });
    // The server logs each request to the stderr of a call that has ended.
    const pid = Number((await run("nohup python3 -m http.server --bind 127.0.0.1 8123 & echo $!")).stdout);
    expect((await run(`${QUERY}; ${QUERY}`)).stdout).toBe("hello\nhello\n");
    expect((await run("curl -s http://localhost:8123/", { session: "another" })).code).toBe(7);
    expect((await run(`kill ${pid}`)).code).toBe(0);
    await expect.poll(async () => (await run(`test -e /proc/${pid}`)).code).toBe(1);
  });

  test("calls that start at the same moment share one keeper and one /tmp", async () => {
    const { lineFor, shell, HOME, credential } = await startMachine({ user });
    const lines = [];
    for (const name of "abcd")
      lines.push(await lineFor(`touch /tmp/${name}.in; until [ $(ls /tmp/*.in | wc -l) = 4 ]; do sleep 0.1; done`));
    const results = await Promise.all(lines.map((line) => shell(line).ended));
    expect(results).toEqual(lines.map(() => ({ code: 0, signal: null, stdout: "", stderr: "" })));
    expect(keepersIn(HOME)).toHaveLength(1);
    expect(existsSync(join(temporaryFolderOf(credential, "chat"), "d.in"))).toBe(true);
  });
});

test("a background job's later output still reaches the file to which the host sent the call's", async () => {
  const { lineFor, shell, run, HOME } = await startMachine();
  await shell(`${await lineFor("{ until [ -e go ]; do sleep 0.1; done; echo late; } & echo early")} >> ~/log`).ended;
  await run("touch go");
  await expect.poll(() => readFileSync(join(HOME, "log"), "utf8")).toBe("early\nlate\n");
});

test("a background job that prints without pause does not hold its call open", async () => {
  const { run } = await startMachine();
  expect((await run("yes >&2 & echo started")).stdout).toBe("started\n");
});

test("a call that kills every process it can see leaves the sandbox working", async () => {
  const { run, HOME } = await startMachine({ files: { "stop.sh": "pkill -x cat; pkill -x node; pkill -x sleep" } });
  await run("sleep 600 &");
  const keepers = keepersIn(HOME);
  const { stdout } = await run("ps -e -o comm=");
  expect([...new Set(stdout.trim().split("\n"))].sort()).toEqual(["bash", "bwrap", "cat", "ps", "sleep"]);
  await run("kill -9 $(ps -e -o pid=)");
  expect((await run("pgrep -x sleep; echo working")).stdout).toBe("working\n");
  expect(keepersIn(HOME)).toEqual(keepers);
});

test("when a keeper is killed its jobs end, and the next call starts another that has the same /tmp", async () => {
  const { start, run, HOME } = await startMachine();
  const call = await start("echo kept > /tmp/note; echo ready; sleep 600");
  await call.says("ready");
  const [killed] = keepersIn(HOME);
  process.kill(killed.pid, "SIGKILL");
  expect(await call.ended).toMatchObject({ code: 137, stderr: expect.stringContaining("The next call starts a new") });
  await expect.poll(() => existsSync(`/proc/${killed.pid}`)).toBe(false);
  expect((await run("cat /tmp/note")).stdout).toBe("kept\n");
  await expect.poll(() => existsSync(killed.path)).toBe(false);
});

test("a keeper ends when its folder is removed", async () => {
  const { run, HOME } = await startMachine();
  await run("sleep 600 &");
  const [keeper] = keepersIn(HOME);
  rmSync(keeper.path, { recursive: true });
  await expect.poll(() => isRunning(keeper.pid)).toBe(false);
});

test("a keeper is idle only after a while with no call and no background job", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  let hasJobs = true;
  const onIdle = vi.fn();
  const idle = idleTimer(() => hasJobs, onIdle);
  await idle.during(Promise.resolve());
  await vi.advanceTimersByTimeAsync(3 * IDLE_MS);
  hasJobs = false;
  void idle.during(new Promise((resolve) => setTimeout(resolve, 3 * IDLE_MS)));
  await idle.during(Promise.resolve());
  await vi.advanceTimersByTimeAsync(4 * IDLE_MS - 1);
  expect(onIdle).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(onIdle).toHaveBeenCalledOnce();
});

test("a conversation has jobs for as long as a process of any call is left", async () => {
  const namespaces = await holdNamespaces();
  onTestFinished(namespaces.close);
  expect(namespaces.hasJobs()).toBe(false);
  const launch = namespaces.launch(["--ro-bind", "/", "/", "--dev", "/dev"], "/", {});
  const { child, group } = startConfined(launch, ["/bin/sh", "-c", "sleep 600 &"], Array(4).fill("ignore"));
  await once(child, "exit");
  expect(namespaces.hasJobs()).toBe(true);
  await namespaces.kill(await group);
  await expect.poll(namespaces.hasJobs).toBe(false);
});

test("a home whose path is too long for a socket works", async () => {
  const { run, HOME } = await startMachine({ homeName: `it's a ${"long ".repeat(30)}name` });
  await run("true");
  expect(await run("cd . && echo working")).toMatchObject({ code: 0, stdout: "working\n", stderr: "" });
  expect(keepersIn(HOME)).toHaveLength(1);
});

test("pruning removes what has long been unused, spares a living keeper's, and follows no link", async () => {
  const { run, HOME, credential, workspace } = await startMachine();
  const folderOf = (session) => dirname(temporaryFolderOf(credential, session));
  await run(`ln -s ${workspace} /tmp/link`, { session: "old" });
  await stopKeepers(HOME);
  await run("true", { session: "living" });
  const [recent, oldCaches] = [temporaryFolderOf(credential, "recent"), cachesFolderOf("/gone")];
  const [oldAside, newAside] = ["a", "b"].map((name) => join(HOME, ".local/state/skillguard/set-aside", name));
  for (const dir of [recent, oldCaches, oldAside, newAside]) mkdirSync(dir, { recursive: true });
  writeFileSync(join(recent, "note"), "");
  const longAgo = new Date(Date.now() - 31 * DAY_MS);
  for (const dir of [folderOf("old"), folderOf("living"), oldCaches, oldAside]) utimesSync(dir, longAgo, longAgo);

  await prune(Date.now());
  expect([folderOf("old"), oldCaches, oldAside].filter(existsSync)).toEqual([]);
  expect(existsSync(newAside)).toBe(true);
  const kept = [folderOf("living"), join(recent, "note"), cachesFolderOf(workspace), join(workspace, "README.md")];
  expect(kept.filter(existsSync)).toEqual(kept);
});
