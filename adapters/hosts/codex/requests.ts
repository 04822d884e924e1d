// Records what the user asked for. Codex also puts other text in the user's place, and that must give no authority.
import { dirname } from "node:path";
import { realPath } from "../shared/files.ts";
import type { HookOutput } from "../shared/hook-program.ts";
import { forgetOldNotes } from "../shared/notes.ts";
import { beginTurn } from "../shared/prompts.ts";
import type { ReviewSession } from "../shared/review-session.ts";
import { namesOfSkill, skillFilesUnder } from "../shared/skill-files.ts";
import { skillRoots } from "./folders.ts";
import { type HookInput, workspaceNote } from "./input.ts";

/** How Codex wraps the text that it, another hook or another agent puts in the user's place. */
const NOT_TYPED =
  /^\s*<(subagent_notification|hook_prompt|goal_context|codex_internal_context|turn_aborted|heartbeat)\b/;
/** How Codex begins a turn of its own for a goal, which the agent may have set. */
const GOAL = "Continue working toward the active thread goal.";
/** `$name`, or `$plugin:name`. */
const SKILL_MENTION = /\$(?:[\w-]+:)?([\w-]+)/g;

export async function onPrompt(input: HookInput, session: ReviewSession): Promise<HookOutput> {
  const { prompt = "", agent_id, cwd } = input;
  const isTyped = !agent_id && !NOT_TYPED.test(prompt) && !prompt.startsWith(GOAL);
  if (isTyped) {
    forgetOldNotes();
    workspaceNote(input).add(cwd);
  }
  const output = isTyped ? await beginTurn({ origin: "user", text: prompt }, cwd, session) : undefined;
  if (output?.decision === undefined)
    for (const folder of skillsMentionedIn(prompt, cwd)) await session.recordSkill(folder);
  return output;
}

/** Codex loads a Skill that a prompt mentions without any tool call, and the Skill's cap must apply all the same. */
function skillsMentionedIn(prompt: string, workspace: string): Set<string> {
  const mentioned = new Set([...prompt.matchAll(SKILL_MENTION)].map(([, name]) => name));
  const files = mentioned.size > 0 ? skillRoots(workspace).flatMap(skillFilesUnder) : [];
  const named = files.filter((file) => namesOfSkill(file).some((name) => mentioned.has(name)));
  return new Set(named.map((file) => realPath(dirname(file))));
}
