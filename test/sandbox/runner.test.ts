// A confined command must feel like any other: its exit code, its streams, its signals and its folder.
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { describe, expect, test } from "vitest";
import { quoteForShell } from "../../adapters/sandbox/command-line.ts";
import { ROOT } from "../support/files.ts";
import { startMachine, USERS } from "./support.ts";

describe.each(Object.keys(USERS))("for %s", (user) => {
  test("a command runs as the user, in the workspace, and gives its own streams and exit code", async () => {
    const { run, workspace } = await startMachine({ user });
    expect(await run("id -u; pwd; echo saved > notes.txt; echo 'it'\\''s bad' > /dev/stderr; exit 7")).toEqual({
      code: 7,
      signal: null,
      stdout: `${USERS[user]}\n${workspace}\n`,
      stderr: "it's bad\n",
    });
    expect(readFileSync(join(workspace, "notes.txt"), "utf8")).toBe("saved\n");
  });

  test("a command has a terminal if the host gives it one, and cannot type into it", async () => {
    const typist = [
      "import fcntl, termios",
      "try: fcntl.ioctl(0, termios.TIOCSTI, b'x')",
      "except OSError as error: print('refused', error.errno)",
    ];
    const { lineFor, shell } = await startMachine({ user, files: { "typist.py": typist.join("\n") } });
    const line = await lineFor("test -t 0 -a -t 1 -a -t 2 && echo direct > /dev/tty; python3 typist.py");
    const { stdout } = await shell(`script -qec ${quoteForShell(line)} /dev/null`, { input: null }).ended;
    expect(stdout).toBe("direct\r\nrefused 1\r\n");
  });
});

test("the shell's own errors, options and traps work as they do with no sandbox", async () => {
  const { run } = await startMachine();
  expect(await run("true\nno-such-program")).toMatchObject({
    code: 127,
    stderr: expect.stringContaining("line 2: no-such-program: command not found"),
  });
  expect(await run("set -e; trap 'echo bye >&2' EXIT; echo $#; false; echo unreached")).toMatchObject({
    code: 1,
    stdout: "0\n",
    stderr: "bye\n",
  });
  expect(await run("set -x; true # a comment")).toMatchObject({ code: 0, stderr: "++ true\n" });
  expect((await run("kill -SEGV $$")).code).toBe(139);
});

test("the command runs in zsh if that is the user's shell", async () => {
  const { run } = await startMachine();
  const { stdout } = await run("echo $ZSH_NAME", { env: { SHELL: "/usr/bin/zsh" } });
  expect(stdout).toBe("zsh\n");
});

test("megabytes of any bytes pass in and out unchanged, also to a slow reader", async () => {
  const { lineFor, shell } = await startMachine();
  const input = randomBytes(3_000_000);
  const call = shell(`${await lineFor("cat")} | { sleep 1; cat; }`, { input });
  expect((await call.ended).stderr).toBe("");
  expect(call.bytes().equals(input)).toBe(true);
});

test("output arrives while the command is still waiting for input", async () => {
  const { start } = await startMachine();
  const call = await start('echo name >&2; read -r name; echo "hello $name"', { input: null });
  await call.says("name");
  call.child.stdin.end("Ada\n");
  expect(await call.ended).toMatchObject({ code: 0, stdout: "hello Ada\n" });
});

test("stdout and stderr keep their order when they lead to one place", async () => {
  const { lineFor, shell } = await startMachine();
  const line = await lineFor("for n in $(seq 1 2 199); do echo $n; echo $((n + 1)) >&2; done");
  const { stdout } = await shell(`${line} 2>&1`).ended;
  expect(stdout.trim().split("\n").map(Number)).toEqual(Array.from({ length: 200 }, (_, index) => index + 1));
});

test("a command ends when its reader does", async () => {
  const { lineFor, shell } = await startMachine();
  const { stdout, stderr } = await shell(`${await lineFor("yes")} | head -1; echo \${PIPESTATUS[0]}`).ended;
  expect({ stdout, stderr }).toEqual({ stdout: "y\n141\n", stderr: "" });
});

test.each(["SIGINT", "SIGTERM", "SIGHUP"])(
  "%s ends the command, and then the runner by the same signal",
  async (signal) => {
    const { start, run } = await startMachine();
    const call = await start("sh -c 'echo ready; exec sleep 600'; echo unreached");
    await call.says("ready");
    call.child.kill(signal);
    expect(await call.ended).toMatchObject({ signal, stdout: "ready\n" });
    expect((await run("pgrep -x sleep")).stdout).toBe("");
  },
);

test("a command can catch a signal, and choose its own exit code", async () => {
  const { start } = await startMachine();
  const call = await start("trap 'echo tidied; exit 3' TERM; echo ready; while true; do sleep 0.1; done");
  await call.says("ready");
  process.kill(-call.child.pid, "SIGTERM");
  expect(await call.ended).toMatchObject({ code: 3, stdout: "ready\ntidied\n" });
});

test.each(Object.keys(USERS))(
  "killing %s's runner kills all that its call started, and nothing of another call",
  async (user) => {
    const { start, run } = await startMachine({ user });
    await run("sleep 601 &");
    const call = await start("setsid sleep 602 & echo ready; sleep 603");
    await call.says("ready");
    process.kill(-call.child.pid, "SIGKILL");
    await call.ended;
    await expect.poll(async () => (await run("pgrep -ax sleep")).stdout).toMatch(/^\d+ sleep 601\n$/);
  },
);

describe.each(["/bin/bash", "/usr/bin/zsh", "/bin/sh"])("under a host's %s", (program) => {
  test("cd carries over, and neither the folder's name nor a hook on cd runs anything outside", async () => {
    const name = "a 'b' $(touch ran)\n`touch ran`";
    const { lineFor, shell, workspace, HOME } = await startMachine({ files: { [`${name}/file`]: "" } });
    const hooks = "cd() { touch $HOME/ran; }; chpwd() { touch $HOME/ran; }";
    // This is how Claude Code runs a command, and learns where it ended.
    const line = `${hooks}; eval ${quoteForShell(await lineFor("cd a*"))} && pwd -P >| $HOME/cwd`;
    expect(await shell(line, { program: [program, "-c"] }).ended).toMatchObject({ code: 0, stderr: "" });
    expect(readFileSync(join(HOME, "cwd"), "utf8")).toBe(`${workspace}/${name}\n`);
    expect([HOME, workspace, join(workspace, name)].filter((dir) => existsSync(join(dir, "ran")))).toEqual([]);
  });
});

test("a command that changes folder keeps its exit code", async () => {
  const { run } = await startMachine({ files: { "src/a.c": "" } });
  expect((await run("cd src && exit 5")).code).toBe(5);
  expect(await run("cd src && exec true")).toMatchObject({ code: 0, stderr: "" });
});

test("the agent is told when the host cannot follow it into the sandbox's /tmp", async () => {
  const { lineFor, shell, workspace } = await startMachine();
  const { stdout, stderr } = await shell(`${await lineFor('cd "$(mktemp -d)"')} && pwd`).ended;
  expect(stdout).toBe(`${workspace}\n`);
  expect(stderr).toContain(`the next call starts in ${workspace}`);
});

test("for an ordinary call, the runner loads no package and no analysis", async () => {
  const entryPoints = [join(ROOT, "dist/adapters/sandbox/runner/main.js")];
  const { metafile } = await build({
    entryPoints,
    absWorkingDir: ROOT,
    bundle: true,
    platform: "node",
    format: "esm",
    write: false,
    metafile: true,
  });
  const loaded = new Set(["dist/adapters/sandbox/runner/main.js"]);
  for (const file of loaded) {
    const imports = metafile.inputs[file].imports.filter(
      ({ kind, external }) => kind === "import-statement" && !external,
    );
    for (const { path } of imports) loaded.add(path);
  }
  expect(loaded).toContain("dist/adapters/sandbox/start.js");
  expect([...loaded].filter((file) => /node_modules|core\/effects|sandbox\/(files|network|macos)/.test(file))).toEqual(
    [],
  );
});
