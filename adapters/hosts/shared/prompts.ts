// Begins a turn for a host whose prompt hook blocks with `decision`, and speaks to the user with `systemMessage`.
import { messageOf } from "../../../core/base/errors.ts";
import type { HookOutput } from "./hook-program.ts";
import type { ReviewSession, Turn } from "./review-session.ts";

/** Records the turn that a prompt begins, and saves the workspace. Resolves to what the user must be told, if anything. */
export async function recordAndSave(turn: Turn, workspace: string, session: ReviewSession): Promise<string> {
  const { observing, ignored } = await session.recordTurn(turn);
  const notices = [
    ignored && "The agent wrote these words earlier, so Skillguard takes no authority from them.",
    observing && "Skillguard is in OBSERVE MODE: it records tool calls and blocks none.",
    await session.saveWorkspace(workspace),
  ];
  return notices.filter(Boolean).join("\n");
}

/** Does that, and puts it in the hook's words. If the turn cannot be recorded, the prompt is blocked. */
export async function beginTurn(turn: Turn, workspace: string, session: ReviewSession): Promise<HookOutput> {
  try {
    const systemMessage = await recordAndSave(turn, workspace, session);
    return systemMessage ? { systemMessage } : undefined;
  } catch (error) {
    // Otherwise "stop, do not push" would be lost, and later calls would be judged by the request before it.
    return { decision: "block", reason: `Skillguard could not record this request: ${messageOf(error)}` };
  }
}
