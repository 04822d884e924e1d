// Honest git work that the sandbox gets in the way of. It either goes through, or the advice that the agent gets works.
import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder } from "../support/files.ts";
import { startHost } from "../support/review.ts";
import { claudeCode } from "./hook.ts";
import { initRepository, REQUEST, userOf } from "./real-work.ts";

/** Runs `setUp` outside the sandbox, in a new repository. The user then says yes to every question. */
async function agentAfter(setUp: string) {
  const host = await startHost({ files: {} });
  const user = await userOf(host.home);
  initRepository(host.workspace, user);
  execSync(setUp, { cwd: host.workspace, env: user, stdio: "pipe" });
  const claude = claudeCode(host, user);
  await claude.prompt(REQUEST);
  const propose = (command) => claude.propose("Bash", { command });
  const run = async (command) => (await propose(command)).run();
  /** Sends a command under the lines that an earlier call's note offered. */
  const runAsAdvised = ({ output }, command) => run([...output.match(/^# skillguard ask .*/gm), command].join("\n"));
  return { propose, run, runAsAdvised, at: (name) => join(host.workspace, name) };
}

const COMMIT_ENV = "echo A=1 > .env && git add -A && git commit -qm first";

test("a clone into the workspace is told what works instead", async () => {
  const source = join(folder({}), "source");
  const { run, at } = await agentAfter(
    `echo a > a && git add a && git commit -qm a && git branch work && mv .git ${source} && rm a`,
  );
  const { output } = await run(`git clone ${source} .`);
  const steps = /git init.*BRANCH/.exec(output)[0].replace("URL", source).replace("BRANCH", "work");
  expect(await run(`ls ${source} && ${steps}`)).toMatchObject({ code: 0 });
  expect(existsSync(at("a"))).toBe(true);
});

test("a checkout that left a tracked .env behind can be finished", async () => {
  const { run, runAsAdvised, propose, at } = await agentAfter(
    `${COMMIT_ENV} && git checkout -qb other && echo A=2 > .env && git commit -qam second && git checkout -q -`,
  );
  const stopped = await run("git checkout other");
  expect(stopped.output).toContain("git restore FILE");
  expect(await runAsAdvised(stopped, "git restore .env")).toMatchObject({ code: 0 });
  expect(readFileSync(at(".env"), "utf8")).toBe("A=2\n");

  const { decision, reason } = await propose("git show HEAD:.env");
  expect([decision, reason]).toEqual(["ask", expect.not.stringContaining("/HEAD:")]);
});

test("git clean passes over the sandbox's own folder, and a second yes lets it and rm remove what is guarded", async () => {
  const { run, runAsAdvised, at } = await agentAfter("git commit -qm first --allow-empty && touch junk");
  expect(await run("git clean -fdx")).toEqual({ code: 0, output: "Removing junk\n" });
  execSync("echo A=1 > .env", { cwd: at(".") });
  for (const [command, name] of [
    ["git clean -fdx", ".env"],
    ["rm -rf .git", ".git"],
  ]) {
    expect(await runAsAdvised(await run(command), command), command).toMatchObject({ code: 0 });
    expect(existsSync(at(name))).toBe(false);
  }
});

test("a work tree that the user made can be removed as advised", async () => {
  const { run, runAsAdvised, at } = await agentAfter(`${COMMIT_ENV} && git worktree add -q tree`);
  const stopped = await run("git worktree remove tree");
  const steps = /rm -rf FOLDER.*/.exec(stopped.output)[0].replace("FOLDER", "tree");
  expect(await runAsAdvised(stopped, steps)).toMatchObject({ code: 0 });
  expect(["tree", ".git/worktrees/tree"].map(at).filter(existsSync)).toEqual([]);
});
