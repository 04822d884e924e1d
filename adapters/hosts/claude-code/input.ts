import type { Json, JsonObject } from "../../../core/base/json.ts";

/** The fields of Claude Code's hook events that we use. */
export interface HookInput {
  hook_event_name: string;
  session_id: string;
  cwd: string;
  transcript_path?: string;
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

/** The JSON that the hook prints for Claude Code, or undefined to print nothing. */
export type HookOutput = JsonObject | undefined;
