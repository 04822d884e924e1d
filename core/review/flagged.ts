// What a conversation remembers of a Skill that has a high finding, and the words in which that is explained.
import { sha256 } from "../base/digest.ts";
import { clip } from "../base/text.ts";

/** One high finding, as review needs it. */
export interface Flag {
  /** Where it is, as in `SKILL.md:12`. */
  place: string;
  /** What kind of finding it is, in Skillguard's own words. The Skill is never quoted, since the agent may be told. */
  meaning: string;
  /** The instruction that it is about, in the form of `plainWords`. */
  words: string;
  /** The scripts that it is about, by path from the Skill's folder. The hash lets a copy be recognised. */
  scripts: { path: string; hash?: string }[];
}

export interface FlaggedSkill {
  folder: string;
  digest: string;
  flags: Flag[];
}

/** Strips text of what differs between a command in Markdown and the same command in a call. */
export const plainWords = (text: string) =>
  ` ${text
    .replace(/\\\r?\n|[`"']/g, "")
    .replace(/[.,;:]?(\s+|$)/g, " ")
    .trim()} `;

export const hashOfScript = (text: string) => sha256(text.trim());

/** Writes a word so that a shell reads it as it is. */
export const shellWord = (word: string) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** Names a Skill and one of its findings, and says how an owner accepts it. */
export function explainFlag({ folder, flags }: FlaggedSkill, flag = flags[0]): string {
  const name = clip(folder.slice(folder.lastIndexOf("/") + 1), 64);
  const finding = flag ? ` at ${flag.place}: ${flag.meaning}` : "";
  return `The Skill ${name} has a high finding${finding}. An owner can read and accept it with \`skillguard skill add ${shellWord(folder)}\`.`;
}
