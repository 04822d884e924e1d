// Has each of OpenCode's tool calls reviewed and confined, and reports how it ended.
import { type JsonObject, readPath } from "../../../core/base/json.ts";
import type { ResultEvent } from "../relay/messages.ts";
import { type CallInput, type CallOutput, type Hooks, keyOf } from "./api.ts";
import type { Conversations } from "./conversations.ts";
import type { Shell } from "./shell.ts";

/** OpenCode joins an MCP server's name to a tool's with one underscore. Review knows our own server's tools with two. */
const reviewedAs = (tool: string) => tool.replace(/^skillguard_/, "skillguard__");
const resultOf = ({ callID, tool }: CallInput) => ({ call_id: callID, tool: reviewedAs(tool) });

/** OpenCode puts a Skill's text between a heading and the name of its folder. */
const SKILL_TEXT = /^(<skill_content .*\n# Skill: .*\n\n)[\s\S]*(\n\nBase directory for this skill: )/;

type ToolCallHooks = Pick<Hooks, "tool.execute.before" | "tool.execute.after" | "event">;

export function toolCallHooks(conversations: Conversations, shell: Shell): ToolCallHooks {
  const { place, parentOf, record, consentTo, readSkill } = conversations;
  /** The allowed calls that have not ended. OpenCode reports a denied call as a failed one, too. */
  const running = new Set<string>();

  /** In any other conversation, the agent's words would arrive looking like the user's. */
  async function refuseForeignTask({ sessionID }: CallInput, { task_id }: JsonObject): Promise<void> {
    if (!task_id || (await parentOf(String(task_id)).catch(() => undefined)) === sessionID) return;
    throw new Error("Skillguard denied this call: task_id is not one of your sub-agents. Leave it out to start one.");
  }

  /** Only the result says where a Skill is, so its file is reviewed now, before the agent sees the text. */
  async function reviewSkill({ sessionID, callID }: CallInput, result: CallOutput): Promise<void> {
    const folder = String(result.metadata?.dir);
    // A Skill that is built into OpenCode has no folder.
    if (!folder.startsWith("/")) return;
    const text = await readSkill(sessionID, folder, `${callID}-file`);
    if (text === undefined) return;
    const [, opening = "", closing = ""] = SKILL_TEXT.exec(result.output ?? "") ?? [];
    const rest = closing ? result.output?.slice(result.output.lastIndexOf(closing)) : "";
    result.output = opening + text + rest;
  }

  return {
    async "tool.execute.before"(input, { args }) {
      if (input.tool === "task") await refuseForeignTask(input, args);
      const call = { ...place, ...resultOf(input), params: args };
      const event = { event: "call", call, rewrites: shell.isInUse(), redirects: true } as const;
      const { changes = {} } = await consentTo(input.sessionID, event);
      running.add(keyOf(input));
      if (input.tool !== "bash") Object.assign(args, changes);
      else if (typeof changes.command === "string") shell.runInstead(input, changes.command);
      else shell.runAsGiven(input, String(args.command));
    },

    async "tool.execute.after"(input, result = {}) {
      if (input.tool === "skill") await reviewSkill(input, result);
      running.delete(keyOf(input));
      const answered = input.tool === "question" ? answersIn(input.args, result) : undefined;
      await record(input.sessionID, { event: "result", result: resultOf(input), answered });
    },

    async event({ event: { type, properties } }) {
      const { part, sessionID } = properties;
      if (type === "session.idle" && sessionID) return record(sessionID, { event: "end" });
      if (type !== "message.part.updated" || part?.state?.status !== "error" || !running.delete(keyOf(part))) return;
      // A command that fails still completes. One that ends in an error never started, and has not used its ticket.
      if (part.tool !== "bash")
        await record(part.sessionID, { event: "result", result: { ...resultOf(part), failed: true } });
    },
  };
}

function answersIn({ questions }: JsonObject, { metadata }: CallOutput): ResultEvent["answered"] {
  const answers = [metadata?.answers ?? []].flat();
  return [questions ?? []].flat().map((asked, index) => ({
    question: String(readPath(asked, ["question"])),
    answers: [answers[index] ?? []].flat(),
  }));
}
