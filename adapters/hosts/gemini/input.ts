// What Gemini CLI sends to the hook.
import type { Json, JsonObject } from "../../../core/base/json.ts";

/** The fields of Gemini CLI's hook events that we use. */
export interface HookInput {
  hook_event_name: string;
  /** A sub-agent's tool calls carry its parent's session. */
  session_id: string;
  /** The folder in which Gemini CLI was started. */
  cwd: string;
  transcript_path?: string;

  prompt?: string;

  tool_name?: string;
  tool_input?: JsonObject;
  tool_response?: Json;
}
