// Chooses the files of a Skill that a host sends to the gateway.
import { isCredential } from "../effects/engine/path-classes.ts";
import { isInstructions } from "./instructions.ts";
import { POLICY_FILES, SNAPSHOT_CHARACTERS, SNAPSHOT_FILES } from "./limits.ts";

/** The files of a Skill, from which its cap is read and its profile is built. */
export type SkillSnapshot = {
  files: { path: string; text: string }[];
  /** How many text files did not fit, wholly or in part. */
  omitted: number;
  /** The Skill has a policy file that is not among `files`. */
  policy_unread?: true;
  /** The digest of all of the Skill's files, by which the gateway finds a scan that it has made. */
  digest?: string;
};

/**
 * Reads as many of a Skill's files as fit, the most important first, and leaves out secrets. `paths` are relative to
 * the Skill's folder. `read` returns nothing for a file that is not text.
 */
export function takeSnapshot(paths: string[], read: (path: string) => string | undefined): SkillSnapshot {
  const first: string[] = [...POLICY_FILES, ...paths.filter(isInstructions)];
  const rank = (path: string) => (first.includes(path) ? first.indexOf(path) : first.length + path.split("/").length);
  const snapshot: SkillSnapshot = { files: [], omitted: 0 };
  let room = SNAPSHOT_CHARACTERS;

  for (const path of paths
    .filter((one) => !isCredential(`/${one}`))
    .sort()
    .sort((a, b) => rank(a) - rank(b))) {
    const isFull = snapshot.files.length === SNAPSHOT_FILES || room === 0;
    const text = isFull ? "" : read(path);
    if (text === undefined) continue;
    if (isFull || text.length > room) snapshot.omitted++;
    // The instructions matter most, so they go in even if cut. Any other file is whole or absent.
    if (isFull || (text.length > room && !isInstructions(path))) continue;
    snapshot.files.push({ path, text: text.slice(0, room) });
    room = Math.max(0, room - text.length);
  }
  const isUnread = (name: string) => paths.includes(name) && !snapshot.files.some(({ path }) => path === name);
  return POLICY_FILES.some(isUnread) ? { ...snapshot, policy_unread: true } : snapshot;
}
