// All of a Skill's files, as they are scanned, and the digest by which an owner accepts them.
import { digestOf } from "../base/digest.ts";

export type TextFile = {
  /** The path from the Skill's folder. */
  path: string;
  text: string;
};

export type SkillContents = {
  /** The text files that fit in one request. */
  files: TextFile[];
  /** A hash of everything else in the folder, if there is anything. */
  rest?: string;
  /** The folder has too many files to list. An edit could go unseen, so the Skill cannot be accepted. */
  unlisted?: true;
};

/** Whether a file of a Skill is prose for the agent to read. */
export const isDocument = (path: string) => /\.(md|mdx|markdown|rst)$|(?<!requirements[\w.-]{0,30})\.txt$/i.test(path);

/** Returns the digest of a Skill. Adding, removing, renaming or editing any file changes it. */
export function digestOfContents({ files, rest, unlisted }: SkillContents): string {
  const inOrder = files.map(({ path, text }) => ({ path, text })).sort((a, b) => (a.path < b.path ? -1 : 1));
  return digestOf({ files: inOrder, rest: rest ?? null, unlisted: unlisted ?? false });
}
