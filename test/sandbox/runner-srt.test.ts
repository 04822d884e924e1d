// Why Linux's sandbox is not @anthropic-ai/sandbox-runtime's. If these tests fail after an upgrade, it may have become fit.
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { folder } from "../support/files.ts";
import { begin } from "./support.ts";

const LIBRARY = createRequire(import.meta.url).resolve("@anthropic-ai/sandbox-runtime");

/** Runs commands side by side under one manager, as one conversation would, and prints their output. */
const PROGRAM = `
  import { exec } from "node:child_process";
  import { SandboxManager } from ${JSON.stringify(LIBRARY)};
  await SandboxManager.initialize({
    network: { allowedDomains: [], deniedDomains: [], allowLocalBinding: true },
    filesystem: { denyRead: [], allowWrite: ["."], denyWrite: [] },
  });
  const outputs = [];
  for (const command of process.argv.slice(1)) {
    const line = await SandboxManager.wrapWithSandbox(command);
    outputs.push(new Promise((done) => exec(line, (_, stdout, stderr) => done(stdout + stderr))));
  }
  console.log(JSON.stringify(await Promise.all(outputs)));
  await SandboxManager.reset();
`;

async function underLibrary(...commands) {
  const options = { cwd: folder(), env: { HOME: folder(), TMPDIR: folder(), PATH: "/usr/bin:/bin" } };
  const argv = [process.execPath, "--input-type=module", "--eval", PROGRAM, ...commands];
  const { code, stdout, stderr } = await begin(argv, options).ended;
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

const waitFor = (file) => `until [ -e ${file} ]; do sleep 0.1; done`;

test("under sandbox-runtime, a server that one command starts does not answer another", async () => {
  const query = "curl -sf --noproxy '*' -o /dev/null http://127.0.0.1:8123/";
  const server = `python3 -m http.server --bind 127.0.0.1 8123 >/dev/null 2>&1 & until ${query}; do sleep 0.1; done`;
  const [, answer] = await underLibrary(
    `${server}; touch serving; ${waitFor("asked")}`,
    `${waitFor("serving")}; ${query}; echo "curl gave $?"; touch asked`,
  );
  // 7 is curl's code for a refused connection.
  expect(answer).toBe("curl gave 7\n");
});

test("under sandbox-runtime, a background job ends with its command", async () => {
  // The job holds the command's output open, so the output would have its word if it had lived on.
  expect(await underLibrary("{ sleep 5; echo survived; } & echo started")).toEqual(["started\n"]);
});

test("under sandbox-runtime, placeholder files appear in an empty working folder, and git cannot add them", async () => {
  const [listing] = await underLibrary("ls -A");
  expect(listing.split("\n")).toEqual(expect.arrayContaining([".bashrc", ".gitconfig", ".mcp.json"]));
  const [added] = await underLibrary("git init -q 2>/dev/null; git add -A");
  expect(added).toContain("can only add regular files");
});
