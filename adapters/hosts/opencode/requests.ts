// Records what the user asked for. OpenCode also puts other text in the user's place: a sub-agent's task, an attached
// file, or the text of a command or a Skill. That text must give the agent no authority.
import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import type { Hooks, Part } from "./api.ts";
import type { Conversations } from "./conversations.ts";

/** The key that we put in the metadata of a command's text, by which the next hook knows that nobody typed it. */
const EXPANDED = "skillguard_expanded";
/** How OpenCode ends the text of a Skill that the user called as `/name`. */
const SKILL_FOLDER = /^Base directory for this skill: (\/.*)$/gm;
/** How OpenCode announces a file that it has attached. */
const ATTACHED = /^Called the Read tool with the following input: \{"filePath":("(?:[^"\\]|\\.)*")/;

const isExpanded = ({ metadata }: Part) => metadata?.[EXPANDED] === true;
const isTyped = ({ type, synthetic }: Part) => type === "text" && !synthetic;

export function requestHooks(conversations: Conversations): Pick<Hooks, "chat.message" | "command.execute.before"> {
  const { place, parentOf, record, consentTo, readSkill } = conversations;
  const { workspace, cwd = workspace } = place;

  /** OpenCode attaches each `@file` with no tool call, even if the agent or a Skill wrote the mention. */
  async function reviewAttachments(session: string, parts: Part[]): Promise<void> {
    for (const { synthetic, text = "" } of parts) {
      const [, quoted] = (synthetic && ATTACHED.exec(text)) || [];
      if (quoted === undefined) continue;
      const call = { ...place, call_id: `attachment-${randomUUID()}` };
      await consentTo(session, { event: "read", path: resolve(cwd, JSON.parse(quoted)), call });
    }
  }

  /** A Skill could hold the line that names its folder, but OpenCode's own comes after it. */
  async function reviewCalledSkill(session: string, part: Part, typed: string): Promise<void> {
    const [line, folder] = [...(part.text ?? "").matchAll(SKILL_FOLDER)].at(-1) ?? [];
    const cleaned = folder === undefined ? undefined : await readSkill(session, folder, `command-${randomUUID()}`);
    if (cleaned !== undefined) part.text = [cleaned, line, typed].join("\n\n");
  }

  return {
    async "command.execute.before"({ sessionID, command, arguments: typed }, { parts }) {
      for (const part of parts.filter(isTyped)) part.metadata = { ...part.metadata, [EXPANDED]: true };
      const turn = { origin: "user", text: `/${command} ${typed}`.trim() } as const;
      await record(sessionID, { event: "turn", turn, workspace });
      for (const part of parts) await reviewCalledSkill(sessionID, part, typed);
    },

    async "chat.message"({ sessionID }, { parts }) {
      const parent = await parentOf(sessionID);
      if (parent) await record(sessionID, { event: "turn", turn: { origin: "subagent", parent }, workspace });
      if (parent || parts.some(isExpanded)) return reviewAttachments(sessionID, parts);

      const typed = parts.filter(isTyped).map(({ text }) => text);
      if (typed.length > 0)
        await record(sessionID, { event: "turn", turn: { origin: "user", text: typed.join("\n") }, workspace });
    },
  };
}
