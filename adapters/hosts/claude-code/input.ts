// What Claude Code sends to the hook, and what the hook prints in answer.
import type { Json, JsonObject } from "../../../core/base/json.ts";
import type { HookOutput } from "../shared/hook-program.ts";

/** The fields of Claude Code's hook events that we use. */
export interface HookInput {
  hook_event_name: string;
  session_id: string;
  cwd: string;
  transcript_path?: string;
  permission_mode?: string;
  /** Set only inside a sub-agent. */
  agent_id?: string;

  prompt?: string;
  /** Who submitted the prompt. Older versions do not say. */
  source?: string;

  expansion_type?: string;
  command_name?: string;
  command_args?: string;
  command_source?: string;
  invoked_by?: string;

  tool_name?: string;
  tool_input?: JsonObject;
  tool_use_id?: string;
  tool_response?: Json;
}

/** The folder in which Claude Code was started. `cwd` follows the agent's `cd`. */
export const workspaceOf = ({ cwd }: HookInput) => process.env.CLAUDE_PROJECT_DIR || cwd;

export type { HookOutput };

/** What the hook says of a tool call. Claude Code shows the reason for `ask` to the user, and for `deny` to the agent. */
export interface Permission {
  decision: "allow" | "ask" | "deny";
  reason: string;
}

/** Returns the answer to a tool call. With no `permission`, Claude Code decides by its own rules. */
export const answer = (input: HookInput, permission: Permission | undefined, more: JsonObject = {}): HookOutput => ({
  hookSpecificOutput: {
    hookEventName: input.hook_event_name,
    ...(permission && { permissionDecision: permission.decision, permissionDecisionReason: permission.reason }),
    ...more,
  },
});

export const deny = (input: HookInput, reason: string) => answer(input, { decision: "deny", reason });
