// What the hook, the review, the runner and the sandbox add to a shell call, as Claude Code would make it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { compared, type Figure, interleave, median, percentile, timed, under } from "./measure.ts";
import { makeHome, up } from "./rig.ts";

const HOOK = fileURLToPath(new URL("../dist/adapters/hosts/claude-code/hook.js", import.meta.url));
const COMMAND = "ls src | wc -l";
const PROJECT = { folders: 50, filesInEach: 20 };

function makeProject(workspace: string): void {
  for (let folder = 0; folder < PROJECT.folders; folder++) {
    const path = join(workspace, "src", `part-${folder}`);
    mkdirSync(path, { recursive: true });
    for (let file = 0; file < PROJECT.filesInEach; file++) writeFileSync(join(path, `${file}.js`), `// ${file}\n`);
  }
  writeFileSync(join(workspace, ".env"), "API_KEY=secret\n");
  execFileSync("git", ["init", "--quiet", workspace]);
}

export async function sandbox(dir: string): Promise<Figure[]> {
  const home = makeHome(dir, ({ principals }) => Object.assign(principals, { coder: { role: "host" } }));
  await up(home);
  // The keepers end by themselves when this folder is removed.
  const HOME = join(dir, "user");
  const workspace = join(HOME, "project");
  makeProject(workspace);
  const env = { PATH: process.env.PATH, HOME, SHELL: "/bin/bash", CLAUDE_PROJECT_DIR: workspace };
  const options = { cwd: workspace, env, encoding: "utf8" } as const;

  function fire(hook_event_name: string, session_id: string, fields: object): string {
    const input = JSON.stringify({
      hook_event_name,
      session_id,
      cwd: workspace,
      permission_mode: "default",
      ...fields,
    });
    return execFileSync(process.execPath, [HOOK, home.credential("coder")], { ...options, input });
  }

  function converse(): string {
    const session = randomUUID();
    fire("UserPromptSubmit", session, { prompt: "Count the parts.", source: "user" });
    return session;
  }

  function review(session: string): string {
    const call = { tool_name: "Bash", tool_input: { command: COMMAND }, tool_use_id: randomUUID() };
    return JSON.parse(fire("PreToolUse", session, call)).hookSpecificOutput.updatedInput.command;
  }

  const run = (line: string) =>
    assert.equal(Number(execFileSync("/bin/bash", ["--norc", "-c", line], options)), PROJECT.folders);
  const timeRun = (line: string) => timed(() => run(line));
  const timeCall = (session: string) => timed(() => run(review(session)));

  const session = converse();
  const [bare = [], whole = [], runner = [], node = []] = await interleave(60, [
    () => timeRun(COMMAND),
    () => timeCall(session),
    () => timeRun(review(session)),
    () => timed(() => execFileSync(process.execPath, ["--eval", "0"], options)),
  ]);
  const [first = []] = await interleave(5, [() => timeCall(converse())]);

  const added = (times: number[], share = 0.5) => percentile(times, share) - median(bare);
  const nodeStart = { name: "starting Node", value: median(node) };
  return [
    under("hook, review and sandbox add to a call, p50", added(whole), "ms", 250),
    { measure: "hook, review and sandbox add to a call, p95", value: added(whole, 0.95), unit: "ms" },
    compared("of which the runner and the sandbox, p50", "ms", added(runner), nodeStart),
    { measure: "added to a conversation's first call, p50", value: added(first), unit: "ms" },
  ];
}
