// Records what the owner says while a run is under way.
// OpenClaw steers such a message into that run, and begins no new turn for it.
import { isObject, type Json, readPath } from "../../../core/base/json.ts";
import { describeAnswers } from "../shared/answers.ts";
import type { HookContext, HookEvent } from "./api.ts";
import { type ActiveRun, remember, state } from "./state.ts";

const SHARED_CHAT = /:(group|channel):/;

const listOf = (value: Json | undefined) => (Array.isArray(value) ? value : []);

const textOf = (content: Json | undefined) =>
  typeof content === "string"
    ? content
    : listOf(content)
        .flatMap((part) => readPath(part, ["text"]) ?? [])
        .join("\n");

export interface Steering {
  /** Records messages in order, after any that failed before. Resolves to the messages that are still not recorded. */
  flush(session: string, ...texts: string[]): Promise<string[]>;
  /**
   * Records a chat message from the owner who began the run. This hook fires as soon as a message arrives, but does not
   * say whether the sender is an owner.
   */
  onMessageReceived(event: HookEvent, context: HookContext): void;
  /**
   * Records a message that enters the transcript marked as an owner's. OpenClaw sets that mark only if a person sent the
   * message. This hook must not be async.
   */
  onMessageWrite(event: HookEvent, context: HookContext): void;
  /** Records the answers to `ask_user`. Its result does not say who answered, so it counts only in the owner's own chat. */
  onAnswer(event: HookEvent, context: HookContext): void;
}

export function createSteering(record: (session: string, text: string) => Promise<unknown>): Steering {
  function flush(session: string, ...texts: string[]): Promise<string[]> {
    const attempt = Promise.resolve(state.unrecorded.get(session)).then(async (earlier = []) => {
      const queue = [...earlier, ...texts];
      for (const [at, text] of queue.entries()) {
        try {
          await record(session, text);
        } catch {
          return queue.slice(at);
        }
      }
      return [];
    });
    remember(state.unrecorded, session, attempt);
    return attempt;
  }

  function recordOnce(run: ActiveRun, text: string): void {
    if (text.trim() === "" || text === run.lastMessage) return;
    run.lastMessage = text;
    void flush(run.session, text);
  }

  const runOf = ({ sessionKey = "" }: HookContext) => state.activeRuns.get(sessionKey);

  return {
    flush,

    onMessageReceived({ content = "", senderId }: HookEvent, context: HookContext): void {
      const run = runOf(context);
      const { id, service = context.channelId } = run?.owner ?? {};
      if (run && id !== undefined && id === (senderId ?? context.senderId) && service === context.channelId)
        recordOnce(run, content);
    },

    onMessageWrite({ message }: HookEvent, context: HookContext): void {
      const run = runOf(context);
      if (!run || !isObject(message) || message.role !== "user") return;
      const beganRun = message.idempotencyKey === `${run.runId}:user`;
      if (readPath(message, ["__openclaw", "senderIsOwner"]) === true && !beganRun)
        recordOnce(run, textOf(message.content));
    },

    onAnswer({ params = {}, result }: HookEvent, context: HookContext): void {
      const run = runOf(context);
      if (!run?.owner || SHARED_CHAT.test(context.sessionKey ?? "")) return;
      const answered = listOf(params.questions)
        .filter(isObject)
        .map(({ id, question }) => ({
          question: String(question),
          answers: listOf(readPath(result, ["details", "answers", "answers", String(id)])),
        }));
      recordOnce(run, describeAnswers(answered));
    },
  };
}
