// What Codex sends to the hook.
import type { Json, JsonObject } from "../../../core/base/json.ts";
import { noteOn } from "../shared/notes.ts";

/** The fields of Codex's hook events that we use. */
export interface HookInput {
  hook_event_name: string;
  /** A sub-agent's events carry its parent's session. */
  session_id: string;
  /** For a shell call, this is the `workdir` that the agent chose. */
  cwd: string;
  /** Null with `--ephemeral`. */
  transcript_path?: string | null;
  /** Set only inside a sub-agent. */
  agent_id?: string;

  prompt?: string;

  tool_name?: string;
  tool_input?: JsonObject;
  tool_use_id?: string;
  /** Set for a patch that Codex took out of a shell call. It is the id of that call. */
  parent_tool_use_id?: string;
  tool_response?: Json;
}

/** Holds the folder in which the user's last prompt was given. The agent chooses a call's `cwd`, so that is no workspace. */
export const workspaceNote = ({ session_id }: HookInput) => noteOn("codex", "workspace", session_id);
