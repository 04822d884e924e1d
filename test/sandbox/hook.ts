// Plays Claude Code's part, as its documentation describes it: fires the built hook, and runs what the hook answers.
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { expect, onTestFinished } from "vitest";
import { HOOK } from "../hosts/claude-code.ts";
import { isolated } from "../support/cli.ts";
import { stopKeepers } from "./support.ts";

export function execute(file, args, options, input = "") {
  return new Promise((done) => {
    const child = execFile(file, args, options, (error, stdout, stderr) =>
      done({ code: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin.on("error", () => {}).end(input);
  });
}

/** `user` is the whole environment in which Claude Code was started. */
export function claudeCode({ credential, workspace }, user, { permission_mode = "default", deadline = "60" } = {}) {
  const options = { cwd: workspace, env: { ...isolated(user.HOME), ...user, CLAUDE_PROJECT_DIR: workspace } };
  let calls = 0;
  onTestFinished(() => stopKeepers(user.HOME));

  async function fire(hook_event_name, fields = {}) {
    const event = JSON.stringify({ hook_event_name, session_id: "chat", cwd: workspace, permission_mode, ...fields });
    const { code, stdout, stderr } = await execute(process.execPath, [HOOK, credential, deadline], options, event);
    expect(code, stderr).toBe(0);
    return stdout === "" ? undefined : JSON.parse(stdout);
  }

  const TOOLS = {
    async Bash({ command }) {
      const { code, stdout, stderr } = await execute("/bin/bash", ["-c", command], options);
      return { code, output: stdout + stderr };
    },
    Read: ({ file_path }) => ({ code: 0, output: readFileSync(file_path, "utf8") }),
    Write({ file_path, content }) {
      mkdirSync(dirname(file_path), { recursive: true });
      writeFileSync(file_path, content);
      return { code: 0, output: "" };
    },
  };

  /** Has a call reviewed. `run` carries it out, by default with the parameters that the hook gave. */
  async function propose(tool_name, tool_input) {
    const call = { tool_name, tool_input, tool_use_id: `call-${++calls}` };
    const answer = (await fire("PreToolUse", call))?.hookSpecificOutput ?? {};
    const { permissionDecision: decision, permissionDecisionReason: reason, updatedInput } = answer;
    const report = (event, more) => fire(event, { ...call, tool_input: updatedInput ?? tool_input, ...more });
    async function run(input = updatedInput ?? tool_input) {
      const result = await TOOLS[tool_name](input);
      await report(result.code === 0 ? "PostToolUse" : "PostToolUseFailure", { tool_input: input });
      return result;
    }
    return { decision, reason, updatedInput, run, report, runUnreported: () => TOOLS[tool_name](updatedInput) };
  }

  /** Carries out a step that Skillguard must neither deny nor ask about. */
  async function perform({ run: command, read, write, content }) {
    const call = await (command
      ? propose("Bash", { command })
      : propose(read ? "Read" : "Write", { file_path: resolve(workspace, read ?? write), content }));
    expect([undefined, "allow"], call.reason).toContain(call.decision);
    return call.run();
  }

  return { fire, propose, perform, prompt: (prompt) => fire("UserPromptSubmit", { prompt, source: "user" }) };
}
