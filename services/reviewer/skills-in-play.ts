// Works out which Skills a call brings into play or uses again. It runs in a worker.

import { SHOWS_NOTHING } from "../../core/clean/reads.ts";
import { createFileFinder } from "../../core/effects/engine/file-finder.ts";
import { baseName, couldBe, isExact, isGlob, parentOf } from "../../core/effects/engine/pattern.ts";
import type { VirtualFs } from "../../core/effects/engine/virtual-fs.ts";
import type { Analysis } from "../../core/effects/index.ts";
import { isInstructions } from "../../core/review/instructions.ts";
import { isDocument } from "../../core/review/skill-contents.ts";
import type { Job } from "./screen.ts";

const pathsReadBy = ({ parts }: Analysis) =>
  parts.flatMap(({ effects }) => effects.filter(({ kind }) => kind === "read").map(({ target }) => target));

const couldBeInstructions = (path: string) => couldBe(baseName(path).toLowerCase(), "skill.md");

/**
 * Returns the folders of the Skills that a call puts in play, by reading their instructions or running their scripts.
 */
export function skillsTouchedBy(analysis: Analysis): string[] {
  const read = pathsReadBy(analysis).map((path) => (couldBeInstructions(path) ? parentOf(path) : undefined));
  const run = [...analysis.inspected.keys()].map((path) => /^(.*\/skills\/[^/]+)\//.exec(path)?.[1]);
  return [...read, ...run]
    .filter((folder) => folder !== undefined)
    .filter((folder) => isExact(folder) && !isGlob(folder) && !folder.includes("<"));
}

/** Each Skill in play travels with later calls and adds its cap, so one call may bring in only so many by a pattern. */
export const MAX_SKILLS_BY_PATTERN = 8;
const MAX_FOLDERS_TRIED = 100;
/** A search, or a look at the front matter, is how an agent chooses a Skill. Neither shows the instructions. */
const ONLY_BROWSES = /^(?:(?:e?grep|rg)\s|head (?:(?:-n ?|-)1?\d )?(?!-))/;

/** Returns the folders of the Skills whose instructions a call prints through a pattern for their folders. */
export function skillsMatchedBy({ action, parts }: Analysis, disk: VirtualFs): string[] {
  const findFiles = createFileFinder(disk, () => {});
  const entriesOf = (folder: string) => (disk.look(folder, "content")?.entries ?? []).map(baseName);

  /** Unlike `findFiles`, this enters a link to a folder, which is a usual way to install a Skill. */
  function foldersAt(pattern: string): string[] {
    if (!isGlob(pattern)) return [pattern];
    const isMatch = (name: string) => couldBe(baseName(pattern), name);
    return foldersAt(parentOf(pattern))
      .flatMap((parent) => entriesOf(parent).flatMap((name) => (isMatch(name) ? `${parent}/${name}` : [])))
      .slice(0, MAX_FOLDERS_TRIED)
      .filter((path) => disk.look(path, "place")?.kind === "folder");
  }

  const skillsAt = (pattern: string) =>
    pattern.includes("**")
      ? findFiles((path) => isInstructions(baseName(path)), pattern, { recursive: false }).map(parentOf)
      : foldersAt(parentOf(pattern)).filter((folder) => entriesOf(folder).some(isInstructions));

  const printed = (action === "command" ? parts : [])
    .flatMap(({ effects }) => effects)
    .filter(({ kind, command = "" }) => kind === "read" && !SHOWS_NOTHING.test(command) && !ONLY_BROWSES.test(command))
    .map(({ target }) => target.replaceAll("<name>", "*"))
    .filter((path) => isGlob(parentOf(path)) && !path.includes("<"))
    .filter(
      (path) => isInstructions(baseName(path)) || (/\/skills\/[^/]+\/[^/]+$/.test(path) && couldBeInstructions(path)),
    );
  return [...new Set(printed.flatMap(skillsAt).map(disk.resolve))];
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
  const isUsed = (folder: string) =>
    used.some(
      (path) => path.startsWith(`${folder}/`) || (isInstructions(baseName(path)) && couldBe(parentOf(path), folder)),
    );
  return folders.filter(
    (folder) => hasModel || history.skills[folder] === undefined || isUsed(folder) || isAccepted(folder),
  );
}
