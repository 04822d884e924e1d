// Finds the user's own words in a prompt. Hermes gives a plugin one text, into which it has already put Skills, attached
// files, quoted messages and its own notes. Any of those could imitate the line that ends it. In doubt, no words count.

/** The prompts that Hermes writes itself, to continue earlier work. */
const NOT_TYPED =
  /^\[(IMPORTANT: |Background process |ASYNC DELEGATION |Continuing toward your standing goal|System: )/;
/** A chat's text file is pasted in with nothing to mark its end. */
const PASTED_FILE = /^(\[.*\] )?\[Content of /m;
/** What follows the user's words, if they mention a file or a page with `@`. */
const ATTACHED = /\n\n--- (Context Warnings|Attached Context) ---\n/;
/** What ends a note before the user's words, or the earlier messages of a group chat. */
const END_OF_NOTE = /\]\n\n|\n\[New message\]\n/;

const INVOKED = /^\[IMPORTANT: The user has invoked the "([^"\n]*)" ((?:stacked )?skill bundle|skill)/;
const SKILL_FOLDER = /^\[Skill directory: (\/.*)\]$/gm;
const INSTRUCTION = /\nThe user has provided the following instruction alongside the skill invocation: (.*)/s;
/** A bundle's instruction comes before its Skills. */
const BUNDLE_INSTRUCTION = /\nUser instruction: (.*)/s;

export interface Prompt {
  /** It is empty if the user typed nothing, or if their words cannot be told from the rest. */
  typed: string;
  /** The folders of the Skills whose text is in the prompt. */
  skills: string[];
}

export function readPrompt(prompt: string): Prompt {
  if (!prompt.startsWith("[")) return { typed: before(ATTACHED, prompt), skills: [] };
  const skills = [...prompt.matchAll(SKILL_FOLDER)].map(([, folder = ""]) => folder);
  const [, name, kind] = INVOKED.exec(prompt) ?? [];
  if (name !== undefined) {
    const words = kind === "skill" ? instructionForSkill(prompt) : instructionForBundle(prompt);
    return { typed: `/${name.replace(/^\//, "")} ${words}`.trim(), skills };
  }
  if (skills.length > 0 || [NOT_TYPED, PASTED_FILE, ATTACHED].some((mark) => mark.test(prompt)))
    return { typed: "", skills };
  // Hermes's own end of a note comes after any imitation. With no words after it, it ends the prompt.
  return { typed: `${prompt}\n\n`.split(END_OF_NOTE).at(-1)?.trim() ?? "", skills };
}

const before = (mark: RegExp, text = "") => text.split(mark)[0]?.trim() ?? "";

/** The instruction follows the name of the Skill's folder. If two folders are named, one line is an imitation. */
function instructionForSkill(prompt: string): string {
  const [folder, ...others] = prompt.matchAll(SKILL_FOLDER);
  if (!folder || others.length > 0) return "";
  const rest = before(ATTACHED, prompt.slice(folder.index));
  return before(/\n\n\[Runtime note:/, INSTRUCTION.exec(rest)?.[1]);
}

const instructionForBundle = (prompt: string) =>
  BUNDLE_INSTRUCTION.exec(before(/\n\n\[Loaded as part of the /, prompt))?.[1] ?? "";
