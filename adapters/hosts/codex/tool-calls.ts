// Describes a tool call of Codex to the gateway, has it reviewed, and reports its result.
import { join } from "node:path";
import { type Json, readPath } from "../../../core/base/json.ts";
import { CODEX } from "../../../core/hosts/codex.ts";
import { attempt } from "../shared/files.ts";
import type { HookOutput } from "../shared/hook-program.ts";
import type { ReviewSession, ToolCall } from "../shared/review-session.ts";
import { codexHome } from "./folders.ts";
import { type HookInput, workspaceNote } from "./input.ts";
import { hasOwnRuleFor } from "./rules.ts";
import { shellFactsOf } from "./transcript.ts";

const NO_WORKSPACE = "Skillguard has seen no request in this conversation. Ask the user to send their request again.";
const NO_TERMINAL =
  "Skillguard cannot review what is typed into a terminal, so this did not run. Run it again without tty, and give it any input through a pipe or a file.";

/** A shell call that is nothing but a patch in a quoted here-document. Codex applies it without a shell. */
const PATCH_IN_SHELL = /^apply_patch <<\s*(['"])(\w+)\1\n(.*)\n\2\n?$/s;

const answer = (fields: Record<string, Json>) => ({ hookSpecificOutput: { hookEventName: "PreToolUse", ...fields } });
const deny = (reason: string) => answer({ permissionDecision: "deny", permissionDecisionReason: reason });

export async function onToolCall(input: HookInput, session: ReviewSession): Promise<HookOutput> {
  const workspace = workspaceNote(input).last();
  if (workspace === undefined) return deny(NO_WORKSPACE);
  const call = callIn(input);
  const { isUnsandboxed, wantsTerminal } = shellFactsOf(input);
  // No hook sees `write_stdin`, and only a command with a terminal takes input from it.
  if (call.tool === "Bash" && wantsTerminal) return deny(NO_TERMINAL);

  const isLeftToOwnRule =
    isUnsandboxed && call.tool === "Bash" && hasOwnRuleFor(String(call.params.command), workspace);
  const settings = ["config.toml", "hooks.json", "rules"].map((name) => join(codexHome(), name));
  const ruling = await session.ruleOn(
    { host: "codex", ...call, workspace, cwd: input.cwd, settings },
    {
      profile: CODEX,
      // Inside Codex's own sandbox, the runner could reach neither the gateway nor its own files.
      rewrites: isUnsandboxed && !isLeftToOwnRule,
      isLeftToOwnRule,
      // Codex takes a hook's `ask` for a fault of the hook, and shows no prompt.
      asks: false,
    },
  );
  if ("denial" in ruling) return deny(ruling.denial);
  // Codex takes a rewrite only with `allow`. That skips none of its own approvals.
  return ruling.changes && answer({ permissionDecision: "allow", updatedInput: { ...call.params, ...ruling.changes } });
}

/** Codex does not tell a hook whether a call failed. It reports a command only once that has ended. */
export function onToolResult(input: HookInput, session: ReviewSession): Promise<unknown> {
  const { call_id, tool } = callIn(input);
  const response = tool === "spawn_agent" ? attempt((): Json => JSON.parse(String(input.tool_response))) : undefined;
  const started = readPath(response, ["agent_id"]);
  return session.recordResult({ call_id, tool, subagent: typeof started === "string" ? started : undefined });
}

function callIn(input: HookInput): Pick<ToolCall, "call_id" | "tool" | "params"> {
  const { tool_name: tool = "", tool_input: params = {} } = input;
  const call_id = input.parent_tool_use_id ?? input.tool_use_id ?? "unnamed";
  const [, , end = "", patch] = (tool === "Bash" && PATCH_IN_SHELL.exec(String(params.command))) || [];
  // A shell would run whatever follows an earlier end of the here-document.
  const isPatch = patch !== undefined && !patch.split("\n").includes(end);
  return isPatch ? { call_id, tool: "apply_patch", params: { command: patch } } : { call_id, tool, params };
}
