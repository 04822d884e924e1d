// The runner runs only what was reviewed, once, and nothing that the agent wrote runs outside the sandbox.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { commandThroughRunner, trySandbox } from "../../adapters/sandbox/index.ts";
import { ROOT } from "../support/files.ts";
import { startMachine, USERS } from "./support.ts";

const didNotRun = (why) => ({ code: 125, stdout: "", stderr: expect.stringContaining(why) });

const compileProbe = (workspace) =>
  execFileSync("gcc", ["-o", join(workspace, "probe"), join(ROOT, "test/sandbox/runner-probe.c")]);
const outcomesIn = ({ stdout }) =>
  Object.fromEntries([...stdout.matchAll(/^(\S+) (\S+)$/gm)].map((match) => match.slice(1)));

test("a ticket runs its command once, even if two runners race for it", async () => {
  const { lineFor, shell, workspace, home } = await startMachine();
  const line = await lineFor("echo ran >> log");
  const raced = await Promise.all([shell(line).ended, shell(line).ended]);
  expect(raced.map(({ code }) => code).sort()).toEqual([0, 125]);
  expect(await shell(line).ended).toMatchObject(didNotRun("ticket has been used"));
  expect(readFileSync(join(workspace, "log"), "utf8")).toBe("ran\n");
  expect(await home.audit({ kind: "confined" })).toHaveLength(1);
});

test("a ticket does not run another command", async () => {
  const { lineFor, shell } = await startMachine();
  const swapped = (await lineFor("echo reviewed")).replace("echo reviewed", "echo swapped");
  expect(await shell(swapped).ended).toMatchObject(didNotRun("not the command that was reviewed"));
});

test("a denied call has no ticket, and cannot run with one that is made up", async () => {
  const { propose, shell, credential } = await startMachine();
  const command = `cat ${credential}`;
  expect(await propose(command)).toMatchObject({ decision: "deny", line: undefined });
  const line = commandThroughRunner({ credential, session: "chat", ticket: "made-up", command });
  expect(await shell(line).ended).toMatchObject(didNotRun("ticket"));
});

test("a call that the user refused cannot run once its turn is over", async () => {
  const { lineFor, shell, home } = await startMachine();
  const line = await lineFor("# skillguard ask env DEPLOY_TOKEN\necho ran", { decision: "ask" });
  await home.call("coder", "review.end", { session: "chat" });
  expect(await shell(line).ended).toMatchObject(didNotRun("ticket"));
});

test("nothing runs while the gateway is down, and the agent is told what to do", async () => {
  const { lineFor, shell, home } = await startMachine();
  const line = await lineFor("echo ran");
  await home.stop();
  const result = await shell(line).ended;
  expect(result).toMatchObject(didNotRun("the gateway cannot be reached"));
  expect(result.stderr).toContain("skillguard doctor");
});

test("nothing runs if bubblewrap has gone since the review, and the sandbox is then tried afresh", async () => {
  const { lineFor, shell, HOME } = await startMachine();
  const line = await lineFor("echo ran");
  const lastTrial = join(HOME, ".local/state/skillguard/sandbox/last-trial");
  await trySandbox();
  expect(existsSync(lastTrial)).toBe(true);
  const broken = ["unshare", "--mount", "sh", "-c", 'mount --bind /bin/false /usr/bin/bwrap && eval "$0"'];
  expect(await shell(line, { program: broken }).ended).toMatchObject(didNotRun("Skillguard did not run this command"));
  expect(existsSync(lastTrial)).toBe(false);
});

test("the agent's programs on PATH, and its files in Node's options, run only inside the sandbox", async () => {
  const names = ["bwrap", "nsenter", "node", "bash", "sh", "env", "base64", "mkfifo", "cat"];
  const planted = Object.fromEntries(names.map((name) => [`bin/${name}`, '#!/bin/sh\necho "$0" >> "$HOME/ran"\n']));
  const preload =
    'require("fs").appendFileSync(__dirname + "/loaded", require("fs").readlinkSync("/proc/self/ns/net"));';
  const { run, workspace, HOME } = await startMachine({ files: { ...planted, "preload.cjs": preload } });
  for (const name of names) chmodSync(join(workspace, "bin", name), 0o755);
  const env = { PATH: `${workspace}/bin:/usr/bin:/bin`, NODE_OPTIONS: `--require ${workspace}/preload.cjs` };

  const { stdout } = await run(`${process.execPath} -e 0; readlink /proc/self/ns/net; sleep 600 &`, { env });
  expect(stdout).toMatch(/^net:/);
  expect(readFileSync(join(workspace, "loaded"), "utf8")).toBe(stdout.trim());
  expect(existsSync(join(HOME, "ran"))).toBe(false);
});

test("a call's own variables are set inside, whatever they hold", async () => {
  const { run } = await startMachine();
  const GREETING = "--bind / /\n'é'";
  const { stdout } = await run('echo "$GREETING $INHERITED"', {
    params: { env: { GREETING } },
    env: { INHERITED: "a=b\nc" },
  });
  expect(stdout).toBe(`${GREETING} a=b\nc\n`);
});

test("a NUL in a variable cannot add options to bubblewrap", async () => {
  const { run } = await startMachine();
  const params = { env: { GREETING: "hello\0--bind\0/\0/" } };
  expect(await run("echo ran", { params })).toMatchObject(didNotRun("NUL"));
});

test("a file that the host's shell has open is not open in the sandbox", async () => {
  const { lineFor, shell } = await startMachine();
  const { stdout } = await shell(`exec 5<~ 9<~ 200<~; ${await lineFor("ls /proc/self/fd")}`).ended;
  // The fourth is the listing's own.
  expect(stdout).toBe("0\n1\n2\n3\n");
});

describe.each(Object.keys(USERS))("for %s", (user) => {
  test("a command has no capabilities, and the system calls that reach past the sandbox are refused", async () => {
    const { run, workspace } = await startMachine({ user });
    compileProbe(workspace);
    const { stdout } = await run("grep -E '^(Cap|NoNewPrivs)' /proc/self/status");
    expect(stdout).toMatch(/^(Cap\w+:\t0{16}\n){5}NoNewPrivs:\t1\n$/);
    expect(outcomesIn(await run("./probe"))).toEqual({
      ...{ clone: "EPERM", unshare: "EPERM", mount: "EPERM", vsock: "EAFNOSUPPORT", unix: "ok" },
      ...{ clone3: "ENOSYS", keyctl: "ENOSYS", io_uring: "ENOSYS" },
      ...(process.arch === "x64" && { unshare32: "EPERM" }),
    });
  });

  test("a call cannot get at another call's processes, or at those that hold the sandbox", async () => {
    const { run, workspace } = await startMachine({ user });
    compileProbe(workspace);
    const job = (await run("sleep 600 & echo $!")).stdout.trim();
    for (const pid of [job, "1", "$PPID"]) {
      const outcomes = Object.values(outcomesIn(await run(`./probe ${pid}`)));
      expect(outcomes, pid).toEqual([...Array(6).fill("EACCES"), "EPERM"]);
    }
    expect(outcomesIn(await run("sleep 600 & ./probe $!"))).toMatchObject({ environ: "ok", root: "ok" });
  });

  test("the machine's own ports are out of reach", async () => {
    let connections = 0;
    const server = createServer((socket) => socket.destroy(void connections++)).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => server.close());
    const { run } = await startMachine({ user });
    const url = `http://127.0.0.1:${server.address().port}/`;
    expect((await run(`curl -s --noproxy '*' ${url}`)).code).toBe(7);
    expect(connections).toBe(0);
  });
});
