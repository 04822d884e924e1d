// Routes each of Codex's hook events to its handler.
import type { HookOutput } from "../shared/hook-program.ts";
import type { HostSettings } from "../shared/review-call.ts";
import { reviewSession } from "../shared/review-session.ts";
import type { HookInput } from "./input.ts";
import { onToolCall, onToolResult } from "./tool-calls.ts";

export async function respondTo(input: HookInput, settings: HostSettings): Promise<HookOutput> {
  const session = reviewSession(input.session_id, settings);
  switch (input.hook_event_name) {
    case "UserPromptSubmit":
      return (await import("./requests.ts")).onPrompt(input, session);
    case "PreToolUse":
      return onToolCall(input, session);
    // These two only add to the audit trail, so a failure stops nothing.
    case "PostToolUse":
      await onToolResult(input, session).catch(() => {});
      return undefined;
    case "Stop":
      await session.endTurn().catch(() => {});
      return undefined;
    default:
      throw new Error(`it does not know the event ${input.hook_event_name}`);
  }
}
