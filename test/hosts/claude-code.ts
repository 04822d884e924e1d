import { join } from "node:path";
import { expect } from "vitest";
import { isolated, launch } from "../support/cli.ts";
import { ROOT } from "../support/files.ts";
import { homeFolder } from "./machine.ts";

export const HOOK = join(ROOT, "dist/adapters/hosts/claude-code/hook.js");

/** Returns functions that start the built hook, and send it the JSON that Claude Code documents. */
export function hookFor({ credential, workspace }, { args = [], HOME = homeFolder() } = {}) {
  const env = { ...isolated(HOME), CLAUDE_PROJECT_DIR: workspace };
  const run = (input) => launch([HOOK, credential, ...args], { env, input }).ended;
  async function fire(hook_event_name, fields = {}) {
    const { code, stdout, stderr } = await run(
      JSON.stringify({ hook_event_name, session_id: "s", cwd: workspace, ...fields }),
    );
    expect(code, stderr).toBe(0);
    return stdout === "" ? undefined : JSON.parse(stdout);
  }
  const bash = (command, tool_use_id = "t", event = "PreToolUse") =>
    fire(event, { tool_name: "Bash", tool_input: { command }, tool_use_id, tool_response: "PRIVATE OUTPUT" });
  return { run, fire, bash };
}

export const denied = (words, hookEventName = "PreToolUse") => ({
  hookSpecificOutput: {
    hookEventName,
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringContaining(words),
  },
});
