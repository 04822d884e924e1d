// The sandbox stops something, the agent is told how to ask, and a yes widens that one call.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { temporaryFolderOf } from "../../adapters/sandbox/index.ts";
import { keepersIn, startMachine, USERS } from "./support.ts";

const WITH_TOKEN = "# skillguard ask env DEPLOY_TOKEN\n";
const YES = { decision: "ask", env: { DEPLOY_TOKEN: "hunter2" } };

/** Compiles a program that runs a line of shell, so that review cannot see what the line does. */
function hideIn(workspace, name, line) {
  const input = `#include <unistd.h>\nint main(void) { execl("/bin/sh", "sh", "-c", ${JSON.stringify(line)}, NULL); }`;
  execFileSync("gcc", ["-x", "c", "-o", join(workspace, name), "-"], { input });
}

async function serve(text) {
  const server = createServer((_, response) => response.end(text)).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close());
  return `127.0.0.1:${server.address().port}`;
}

test("a refused server is named with the line that asks for it, even if the command succeeds, and that line works", async () => {
  const { run, workspace, home } = await startMachine();
  const target = await serve("the page");
  hideIn(workspace, "fetch", `curl -s --noproxy '' -o page http://${target}/`);

  const { code, stderr } = await run("./fetch");
  expect(code).toBe(0);
  expect(stderr).toContain(`Skillguard's sandbox stopped a request. ${target}`);
  expect(stderr).toContain(`\n# skillguard ask fetch ${target}\n`);
  expect(await home.audit({ kind: "sandbox_stop" })).toMatchObject([{ stopped: [{ kind: "fetch", target }] }]);

  expect(await run(`${/^# .*/m.exec(stderr)[0]}\n./fetch`, { decision: "ask" })).toMatchObject({ code: 0, stderr: "" });
  expect(readFileSync(join(workspace, "page"), "utf8")).toBe("the page");
  expect((await run("./fetch")).stderr).toContain("# skillguard ask fetch");
});

test("a call that tries one of the machine's ports directly is told how to ask, unless nothing listens there", async () => {
  const { run, workspace, home } = await startMachine();
  const { port } = new URL(`http://${await serve("the page")}`);
  hideIn(workspace, "fetch", `curl -sS http://localhost:${port}/`);
  hideIn(workspace, "gateway", `curl -sS ${home.credential("coder").http_url}/`);
  const [line] = /^# .*/m.exec((await run("./fetch")).stderr);
  expect(line).toBe(`# skillguard ask fetch localhost:${port}`);
  expect((await run(`${line}\n./fetch`, { decision: "ask" })).stdout).toBe("the page");
  expect((await run("./gateway")).stderr).toContain("can never be allowed");
  expect((await run("curl -sS http://localhost:8124/")).stderr).not.toContain("Skillguard");
});

test("a call that fails for want of a name server is told of the proxy", async () => {
  const { run } = await startMachine();
  const complain = "echo 'Error: getaddrinfo EAI_AGAIN api.example' >&2";
  expect((await run(`${complain}; exit 1`)).stderr).toContain("only through the proxy in $HTTPS_PROXY");
  expect((await run(complain)).stderr).not.toContain("Skillguard");
});

test("a refused write is explained, also if the command sends its errors to stdout", async () => {
  const { run, workspace, HOME } = await startMachine();
  mkdirSync(join(HOME, "other"));
  hideIn(workspace, "save", `touch ${HOME}/other/file`);
  const { code, stderr } = await run("./save 2>&1");
  expect(code).toBe(1);
  expect(stderr).toContain(`# skillguard ask write ${HOME}/other`);
});

test("a secret variable is offered to a call that complains of it, and not to one that only prints its name", async () => {
  const files = { "notes.md": "Send me DEPLOY_TOKEN.\n", "log.txt": "DEPLOY_TOKEN is not set\n" };
  const { run } = await startMachine({ files });
  const { env } = YES;
  expect((await run("cat notes.md", { env })).stderr).toBe("");
  expect((await run("cat notes.md; false", { env })).stderr).toContain(WITH_TOKEN);
  expect((await run("cat log.txt", { env })).stderr).toContain(WITH_TOKEN);
});

test("the agent is not invited to ask for what is never allowed", async () => {
  const { run, workspace, home } = await startMachine();
  hideIn(workspace, "fetch", `curl -s --noproxy '' -o page ${home.credential("coder").http_url}/`);
  const { stderr } = await run("./fetch");
  expect(stderr).toContain("can never be allowed");
  expect(stderr).not.toContain("# skillguard ask");
});

test("a report that fails changes nothing for the call", async () => {
  const { start, workspace, home } = await startMachine();
  hideIn(workspace, "fetch", `curl -s --noproxy '' -o page http://${await serve("")}/`);
  const call = await start("./fetch; echo ready; read -r line; exit 4", { input: null });
  await call.says("ready");
  await home.stop();
  call.child.stdin.end();
  expect(await call.ended).toMatchObject({ code: 4, stderr: expect.stringMatching(/# skillguard ask fetch \S+\n$/) });
});

describe.each(Object.keys(USERS))("for %s", (user) => {
  test("a widened call shares no network, processes or /tmp with its conversation, and leaves nothing", async () => {
    const { start, run, HOME } = await startMachine({ user });
    const look = "readlink /proc/self/ns/net; pgrep -ax sleep; find /tmp -maxdepth 1 -type f";
    const before = (await run(`touch /tmp/earlier; sleep 601 & sleep 0.2; ${look}`)).stdout;
    expect(before).toMatch(/sleep 601\n\/tmp\/earlier\n$/);

    const widened = await start(`${WITH_TOKEN}${look}; mktemp >&2; sleep 602 & echo "$DEPLOY_TOKEN"; read -r line`, {
      ...YES,
      input: null,
    });
    await widened.says("hunter2");
    expect((await run(look)).stdout).toBe(before);
    widened.child.stdin.end();
    const [network, ...rest] = (await widened.ended).stdout.split("\n");
    expect(before).not.toContain(network);
    expect(rest).toEqual(["hunter2", ""]);

    await expect.poll(() => keepersIn(HOME)).toHaveLength(1);
    expect(execFileSync("ps", ["-e", "-o", "args="], { encoding: "utf8" })).not.toMatch(/^sleep 602$/m);
    expect((await run(look)).stdout).toBe(before);
  });

  test("a widened call gets the files in /tmp that it names, and later calls get those that it names and writes", async () => {
    const { run } = await startMachine({ user });
    await run("echo body > /tmp/input.md; echo 'tr a-z A-Z' > /tmp/upper.sh");
    const result = await run(`${WITH_TOKEN}sh /tmp/upper.sh < /tmp/input.md > "$TMPDIR/output.md"`, YES);
    expect(result).toMatchObject({ code: 0, stderr: "" });
    expect((await run("cat /tmp/output.md")).stdout).toBe("BODY\n");
  });
});

test("a link in /tmp does not lead the copying of a widened call's files out of the sandbox", async () => {
  const { lineFor, shell, run, HOME, credential } = await startMachine();
  mkdirSync(join(HOME, "outside"));
  await run("true");
  const line = await lineFor(`${WITH_TOKEN}mkdir /tmp/out; touch /tmp/out/file; echo ready; read -r line`, YES);
  const call = shell(line, { input: null });
  await call.says("ready");
  symlinkSync(join(HOME, "outside"), join(temporaryFolderOf(credential, "chat"), "out"));
  call.child.stdin.end("\n");
  expect((await call.ended).code).toBe(0);
  expect(existsSync(join(HOME, "outside/file"))).toBe(false);
});

test.each([
  ["in a sandbox", `${WITH_TOKEN}sh deploy.sh`],
  ["with no sandbox", "sudo sh deploy.sh"],
])("a call that was approved to run %s does not run if its script has changed", async (_, command) => {
  const { lineFor, shell, workspace } = await startMachine({ files: { "deploy.sh": "echo reviewed" } });
  const line = await lineFor(command, YES);
  writeFileSync(join(workspace, "deploy.sh"), "echo swapped");
  expect(await shell(line).ended).toMatchObject({ code: 125, stdout: "", stderr: expect.stringContaining("changed") });
});

test("a yes to something that no sandbox can hold runs it on the machine, but not with the agent's programs", async () => {
  const { run, workspace } = await startMachine({ files: { "bin/readlink": "#!/bin/sh\necho planted" } });
  chmodSync(join(workspace, "bin/readlink"), 0o755);
  const env = { PATH: `${workspace}/bin:bin:/usr/bin:/bin` };
  const result = await run("readlink /proc/self/ns/net || sudo true; exit 6", { decision: "ask", env });
  expect(result).toMatchObject({ code: 6, stdout: `${readlinkSync("/proc/self/ns/net")}\n` });
});

test("a call with no sandbox does not run with variables that the user has not seen", async () => {
  const { run } = await startMachine();
  const result = await run("sudo true", { decision: "ask", params: { env: { NO_COLOR: "1" } } });
  expect(result).toMatchObject({ code: 125, stderr: expect.stringContaining("Set the variables in the command") });
});
