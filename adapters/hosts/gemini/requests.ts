// Records what the user asked for. Gemini CLI adds other text to a prompt, and that must give the agent no authority.
import type { HookOutput } from "../shared/hook-program.ts";
import { forgetOldNotes } from "../shared/notes.ts";
import { beginTurn } from "../shared/prompts.ts";
import type { ReviewSession } from "../shared/review-session.ts";
import type { HookInput } from "./input.ts";

/** What Gemini CLI says in the user's place. A "user steering update" may be the output of a background command. */
const NOT_TYPED = /^(Please continue\.$|User steering update:|Background execution update:|System: |\[System\] )/;
/** The text of each file that the prompt names with `@` follows this line. */
const REFERENCED_FILES = "--- Content from referenced files ---";
/** Another hook's text, which a headless run puts before the prompt. If its end cannot be found, no words count. */
const HOOK_CONTEXT = /^<hook_context>(.*<\/hook_context>|.*)/s;

export async function onPrompt({ prompt = "", cwd }: HookInput, session: ReviewSession): Promise<HookOutput> {
  // The files are cut off first, since one of them could hold the closing tag.
  const [beforeFiles = ""] = prompt.split(REFERENCED_FILES);
  const text = beforeFiles.replace(HOOK_CONTEXT, "").trim();
  if (text === "" || NOT_TYPED.test(text)) return undefined;
  forgetOldNotes();
  return beginTurn({ origin: "user", text }, cwd, session);
}
