// Routes each of Claude Code's hook events to its handler. Only the handler of a tool call is always loaded.
import type { HostSettings } from "../shared/review-call.ts";
import { RECORD_TIMEOUT_MS, reviewSession } from "../shared/review-session.ts";
import type { HookInput, HookOutput } from "./input.ts";
import { onToolCall } from "./tool-calls.ts";

/**
 * Handles one event, and resolves to what the hook should print. To let something pass unchanged, the hook prints
 * nothing, because an explicit `allow` would skip Claude Code's own permission prompt.
 */
export async function respondTo(input: HookInput, settings: HostSettings): Promise<HookOutput> {
  // Claude Code gives a prompt's hook only 30 s, so recording has a short timeout of its own.
  const recordTimeoutMs = Math.min(RECORD_TIMEOUT_MS, settings.deadline_sec * 1000);
  const openSession = (id: string) => reviewSession(id, settings, recordTimeoutMs);
  const session = openSession(input.session_id);

  switch (input.hook_event_name) {
    case "PreToolUse":
      return onToolCall(input, session);
    case "PostToolUse":
    case "PostToolUseFailure":
      return (await import("./requests.ts")).onToolResult(input, session);
    case "UserPromptSubmit":
      return (await import("./requests.ts")).onPrompt(input, session);
    case "UserPromptExpansion":
      return (await import("./slash-commands.ts")).onExpansion(input, openSession);
    case "PreSkillShellCommand":
      return (await import("./slash-commands.ts")).onSkillShellCommand(input, openSession);
    case "Stop":
      // An error here would keep the agent from stopping.
      await session.endTurn().catch(() => {});
      return undefined;
    default:
      throw new Error(`it does not know the event ${input.hook_event_name}`);
  }
}
