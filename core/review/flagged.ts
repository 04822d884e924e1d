// What a conversation remembers of a Skill that has a high finding, and the words in which that is explained.
import { sha256 } from "../base/digest.ts";
import { canonical } from "../base/json.ts";
import { clip, shellWord } from "../base/text.ts";
import { baseName } from "../effects/engine/pattern.ts";

/** The flags of so many earlier versions of one Skill are kept, since they are stored with the conversation. */
const MAX_EARLIER_VERSIONS = 5;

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

/** One version of a Skill, and its flags. */
export interface FlaggedSkill {
  folder: string;
  digest: string;
  flags: Flag[];
}

/** Identifies a flag wherever in its file it stands. */
const keyOf = ({ words, scripts }: Flag) => canonical([words, scripts]);

/**
 * Adds the latest scan of a Skill to a conversation's flagged Skills. An earlier version keeps the flags that the
 * latest lacks, because the agent has already read them, and may have made the edit itself.
 */
export function withScan(flagged: FlaggedSkill[], latest: FlaggedSkill): FlaggedSkill[] {
  const repeated = new Set(latest.flags.map(keyOf));
  const earlier = flagged
    .filter(({ folder, digest }) => folder === latest.folder && digest !== latest.digest)
    .map((version) => ({ ...version, flags: version.flags.filter((flag) => !repeated.has(keyOf(flag))) }))
    .filter(({ flags }) => flags.length > 0)
    .slice(0, MAX_EARLIER_VERSIONS);
  const others = flagged.filter(({ folder }) => folder !== latest.folder);
  const all = [...others, ...earlier, ...(latest.flags.length > 0 ? [latest] : [])];
  // The order must not depend on which Skill was used last, or parallel calls would be reviewed again for nothing.
  return all.sort((a, b) => a.folder.localeCompare(b.folder));
}

/** Strips text of what differs between a command in Markdown and the same command in a call. */
export const plainWords = (text: string) =>
  ` ${text
    .replace(/\\\r?\n|[`"']/g, "")
    .replace(/[.,;:]?(\s+|$)/g, " ")
    .trim()} `;

export const hashOfScript = (text: string) => sha256(text.trim());

/** Names a Skill and one of its findings, and says how an owner accepts it. */
export function explainFlag({ folder, flags }: FlaggedSkill, flag = flags[0]): string {
  const name = clip(baseName(folder), 64);
  const finding = flag ? ` at ${flag.place}: ${flag.meaning}` : "";
  return `The Skill ${name} has a high finding${finding}. An owner can read and accept it with \`skillguard skill add ${shellWord(folder)}\`.`;
}
