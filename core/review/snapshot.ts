import { isCredential } from "../effects/engine/path-classes.ts";
import { POLICY_FILES, SNAPSHOT_CHARACTERS, SNAPSHOT_FILES } from "./limits.ts";

/** A Skill's package as its profile is built from it. */
export type SkillSnapshot = {
  files: { path: string; text: string }[];
  /** How many text files did not fit, wholly or in part. */
  omitted: number;
  /** It has a policy file, and that is not among `files`. */
  policy_unread?: true;
};

/** `paths` are relative to the Skill's folder. `read` gives nothing for a file that is not text. Secrets stay out. */
export function takeSnapshot(paths: string[], read: (path: string) => string | undefined): SkillSnapshot {
  const first: string[] = [...POLICY_FILES, "SKILL.md"];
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
    if (isFull || (text.length > room && path !== "SKILL.md")) continue;
    snapshot.files.push({ path, text: text.slice(0, room) });
    room = Math.max(0, room - text.length);
  }
  const isUnread = (name: string) => paths.includes(name) && !snapshot.files.some(({ path }) => path === name);
  return POLICY_FILES.some(isUnread) ? { ...snapshot, policy_unread: true } : snapshot;
}
