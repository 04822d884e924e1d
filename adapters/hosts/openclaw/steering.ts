// What the owner says while a run is under way. OpenClaw steers it into that run, and begins no new turn for it.
import { isObject, type Json, readPath } from "../../../core/base/json.ts";
import { describeAnswers } from "../shared/answers.ts";
import type { Context, Event } from "./api.ts";
import { type ActiveRun, keep, memory } from "./state.ts";

const SHARED_CHAT = /:(group|channel):/;

const listOf = (value: Json | undefined) => (Array.isArray(value) ? value : []);

const textOf = (content: Json | undefined) =>
  typeof content === "string"
    ? content
    : listOf(content)
        .flatMap((part) => readPath(part, ["text"]) ?? [])
        .join("\n");

export function createSteering(record: (session: string, text: string) => Promise<unknown>) {
  /** Records the messages in order, after any that failed before. Resolves to those that are still not on record. */
  function flush(session: string, ...texts: string[]): Promise<string[]> {
    const attempt = Promise.resolve(memory.unrecorded.get(session)).then(async (earlier = []) => {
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
    keep(memory.unrecorded, session, attempt);
    return attempt;
  }

  function hear(run: ActiveRun, text: string): void {
    if (text.trim() === "" || text === run.lastHeard) return;
    run.lastHeard = text;
    void flush(run.session, text);
  }

  const runOf = ({ sessionKey = "" }: Context) => memory.activeRuns.get(sessionKey);

  return {
    flush,

    /** This hook fires as soon as a message arrives, but does not say whether its sender is an owner. */
    onMessageReceived({ content = "", senderId }: Event, context: Context): void {
      const run = runOf(context);
      const { id, service = context.channelId } = run?.owner ?? {};
      if (run && id !== undefined && id === (senderId ?? context.senderId) && service === context.channelId)
        hear(run, content);
    },

    /** OpenClaw marks a transcript's message as an owner's only if a person sent it. This hook must not be async. */
    onMessageWrite({ message }: Event, context: Context): void {
      const run = runOf(context);
      if (!run || !isObject(message) || message.role !== "user") return;
      const beganRun = message.idempotencyKey === `${run.runId}:user`;
      if (readPath(message, ["__openclaw", "senderIsOwner"]) === true && !beganRun) hear(run, textOf(message.content));
    },

    /** The result of `ask_user` does not say who answered, so it counts only in the owner's own chat. */
    onAnswer({ params = {}, result }: Event, context: Context): void {
      const run = runOf(context);
      if (!run?.owner || SHARED_CHAT.test(context.sessionKey ?? "")) return;
      const answered = listOf(params.questions)
        .filter(isObject)
        .map(({ id, question }) => ({
          question: String(question),
          answers: listOf(readPath(result, ["details", "answers", "answers", String(id)])),
        }));
      hear(run, describeAnswers(answered));
    },
  };
}
