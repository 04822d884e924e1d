// The second half of a call's view: among the files that it sees, which are hidden, and which are read-only.
import { readlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { isWithin } from "../../../core/effects/engine/pattern.ts";
import { askingLine } from "../../../core/review/resources.ts";
import { realPath } from "../../hosts/shared/files.ts";
import { type Draft, type Environment, showContent } from "./draft.ts";
import { entriesOf, readExact, statOf } from "./exact-paths.ts";
import { isCommitted } from "./git/tracked.ts";
import { withoutLogins } from "./logins.ts";
import { isUnder, OWN_CODE, RUN_FROM_HOME, TOOLCHAINS } from "./places.ts";
import type { Finding } from "./survey.ts";
import { EMPTY, READ_ONLY, WRITABLE } from "./view.ts";

/** Whether the conversation made a file, and nobody else has changed it since. */
export const isOwnWork = ({ memory }: Draft, path: string) =>
  memory.made.has(path) && memory.made.get(path) === statOf(path)?.ctimeMs;

/** Whether an entry of `write` names a path, and so opens it although it is protected. */
export const isNamed = ({ confinement }: Draft, path: string) => confinement.write.includes(path);

/** Keeps a path from change, if the call could change it. For a link, that covers what it leads to. */
export function protect(draft: Draft, path: string): void {
  if (isNamed(draft, path) || isOwnWork(draft, path)) return;
  const stats = statOf(path);
  if (stats?.isSymbolicLink()) {
    if (draft.links.has(path)) return;
    draft.links.set(path, readlinkSync(path));
    // A link to a whole writable folder would make all of it read-only.
    const target = realPath(path);
    if (!draft.writable.some((root) => isWithin(target, root))) protect(draft, target);
  } else if (draft.view.canChange(path)) {
    if (stats) draft.view.set(path, READ_ONLY);
    else draft.watched.add(path);
  }
}

function showStandIn(draft: Draft, path: string, content: string): void {
  draft.standIns.set(path, showContent(draft, path, content));
}

/** Puts an empty folder, or a file that holds only a note, over a path. Either can be read, so searches succeed. */
function cover(draft: Draft, path: string, note: string): void {
  const stats = statOf(path);
  if (stats?.isSymbolicLink()) {
    const target = realPath(path);
    // A call could otherwise hide a whole folder from later calls with one link.
    if (statOf(target)?.isFile() && !isUnder(draft.confinement.secrets, target)) cover(draft, target, note);
  } else if (stats && draft.view.shows(path)) {
    if (stats.isDirectory()) draft.view.set(path, EMPTY);
    else showStandIn(draft, path, note);
  }
}

const FORBIDDEN_NOTE = "# Skillguard hides this file from every command.\n";
const secretNote = (target: string) =>
  `# Skillguard hides this file. To ask for it, start the command with the line:\n${askingLine({ kind: "read", target })}\n`;

function hideSecret(draft: Draft, { path, isFolder }: Finding): void {
  if (isNamed(draft, path) || isOwnWork(draft, path)) return;
  if (isUnder(draft.confinement.secrets, path)) {
    protect(draft, path);
    return;
  }
  // What is committed can be read from git anyway, and tests need their sample keys. A `.env` is hidden all the same,
  // so that no search prints it by accident.
  const isPublic = !isFolder && basename(path) !== ".env" && draft.view.shows(path) && isCommitted(path);
  if (!isPublic) cover(draft, path, secretNote(path));
}

function hideLogins(draft: Draft, finding: Finding): void {
  const { secrets } = draft.confinement;
  const path = realPath(finding.path);
  const isOpen = [path, finding.path].some((name) => isNamed(draft, name) || isUnder(secrets, name));
  if (isOpen || isOwnWork(draft, path) || !draft.view.shows(path)) return;
  const text = readExact(path)?.toString();
  const shown = text === undefined ? secretNote(path) : withoutLogins(text);
  if (shown !== text && statOf(path)?.isFile()) showStandIn(draft, path, shown);
}

/** Covers a folder, unless it is one that the call was given by name. */
function hideUnlessNamed(draft: Draft, { path }: Finding): void {
  const { read, skills } = draft.confinement;
  if (!isNamed(draft, path) && ![...read, ...skills].includes(path)) cover(draft, path, "");
}

function reopen(draft: Draft, { path }: Finding): void {
  if (isUnder(draft.writable, path) && draft.view.shows(path)) draft.view.set(path, WRITABLE);
}

const RULES: Partial<Record<Finding["kind"], (draft: Draft, finding: Finding) => void>> = {
  settings: (draft, { path }) => {
    if (isOwnWork(draft, path)) return;
    protect(draft, path);
    cover(draft, path, FORBIDDEN_NOTE);
  },
  secret: hideSecret,
  mixed: hideLogins,
  private: hideUnlessNamed,
  closed: (draft, { path }) => isNamed(draft, path) || cover(draft, path, ""),
  channel: (draft, { path }) => cover(draft, path, ""),
  protected: (draft, { path }) => protect(draft, path),
  ordinary: reopen,
};

/** Lists what is run later, although no path class names it. */
function runLater({ home, view, confinement }: Draft, env: Environment): string[] {
  // Nearly every program keeps something that it runs among the home's dot files.
  const dotFiles = entriesOf(home)
    .map(({ name }) => name)
    .filter((name) => name.startsWith(".") && ![".git", ".gitignore"].includes(name));
  const inHome = [...dotFiles, ...TOOLCHAINS, ...RUN_FROM_HOME].map((name) => join(home, name));
  // A project's own programs, as in .venv/bin, are its ordinary work.
  const searchPath = view.canChange(home) ? (env.PATH ?? "").split(":") : [];
  const onPath = searchPath.filter((path) => path.startsWith(`${home}/`) && !/venv\/|node_modules\//.test(path));
  return [...inHome, ...onPath, ...confinement.skills, ...OWN_CODE];
}

export function guardFiles(draft: Draft, env: Environment): void {
  const { view, hidden } = draft;
  // An outer folder comes first, so that nothing is mounted inside one that is covered.
  const findings = draft.findings.toSorted((first, second) => first.path.length - second.path.length);

  for (const path of hidden) {
    for (const inner of view.below(path)) view.mounts.delete(inner);
    if (view.canChange(path) && !statOf(path)) draft.watched.add(path);
    cover(draft, path, FORBIDDEN_NOTE);
  }
  for (const finding of findings) if (!isUnder(hidden, finding.path)) RULES[finding.kind]?.(draft, finding);
  for (const path of runLater(draft, env)) protect(draft, path);
  // A named path may lie in a folder that has just been protected or covered.
  for (const path of draft.confinement.write) {
    const isShut = isUnder(draft.writable, path) && !view.mounts.has(path) && !view.canChange(path);
    if (isShut && statOf(path) && !isUnder(hidden, path) && view.shows(path)) view.set(path, WRITABLE);
  }
}
