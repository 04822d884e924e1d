// Works out which Skills a call brings into play or uses again. It runs in a worker.
import { baseName, couldBe, isExact, isGlob, parentOf } from "../../core/effects/engine/pattern.ts";
import type { Analysis } from "../../core/effects/index.ts";
import { isDocument } from "../../core/review/skill-contents.ts";
import type { Job } from "./screen.ts";

const pathsReadBy = ({ parts }: Analysis) =>
  parts.flatMap(({ effects }) => effects.filter(({ kind }) => kind === "read").map(({ target }) => target));

/**
 * Returns the folders of the Skills that a call puts in play, by reading their instructions or running their scripts.
 */
export function skillsTouchedBy(analysis: Analysis): string[] {
  const read = pathsReadBy(analysis).map((path) => (couldBe(baseName(path), "SKILL.md") ? parentOf(path) : undefined));
  const run = [...analysis.inspected.keys()].map((path) => /^(.*\/skills\/[^/]+)\//.exec(path)?.[1]);
  return [...read, ...run]
    .filter((folder) => folder !== undefined)
    .filter((folder) => isExact(folder) && !isGlob(folder) && !folder.includes("<"));
}

/** Returns those of the Skills in play whose files the host must look at for this call. */
export function skillsToRead(folders: string[], analysis: Analysis, { history, hasModel, accepted }: Job): string[] {
  const used = [
    ...pathsReadBy(analysis).filter((path) => isDocument(path) || isGlob(path)),
    ...analysis.inspected.keys(),
  ];
  // A Skill may have been edited since it was scanned, and any edit voids an owner's acceptance.
  const isAccepted = (folder: string) =>
    history.flagged?.some((one) => one.folder === folder && accepted.has(one.digest));
  const isUsed = (folder: string) => used.some((path) => path.startsWith(`${folder}/`));
  return folders.filter(
    (folder) => hasModel || history.skills[folder] === undefined || isUsed(folder) || isAccepted(folder),
  );
}
