// The second half of a call's view: among the files that it sees, which are hidden, and which are read-only.
import { readFileSync, readlinkSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isWithin } from "../../../../core/effects/engine/pattern.ts";
import { askingLine } from "../../../../core/review/resources.ts";
import { realPath } from "../../../hosts/shared/files.ts";
import { isOwnWork } from "../after/own-work.ts";
import { type Draft, NOTE_START, showContent } from "../draft.ts";
import { entriesOf, firstLinkOn, readExact, statOf } from "../exact-paths.ts";
import { isCommitted } from "../git/tracked.ts";
import { withoutLogins } from "../logins.ts";
import { isUnder, OWN_CODE, RUN_FROM_HOME, TOOLCHAINS } from "../places.ts";
import { isInClass } from "../survey/classes.ts";
import type { Finding } from "../survey/index.ts";
import { makeHostFolders } from "./host-folders.ts";
import { EMPTY, READ_ONLY, WRITABLE } from "./view.ts";

/** Whether an entry of `write` names a path, and so opens it although it is secret or protected. */
export const isNamed = ({ confinement }: Draft, path: string) => confinement.write.includes(path);

/** Whether `write` names a protected path, or the protected folder that holds it. */
export function isOpened(draft: Draft, path: string): boolean {
  const { write, workspace, skills } = draft.confinement;
  const isProtected = (folder: string) => skills.includes(folder) || isInClass("protected", folder, true);
  const holders = write.filter((folder) => folder !== workspace && isWithin(folder, path));
  return isNamed(draft, path) || holders.some(isProtected);
}

/** Keeps a path from change, if the call could change it. That covers the links on the way, and where they lead. */
export function protect(draft: Draft, path: string): void {
  if (isOpened(draft, path) || isOwnWork(draft, path)) return;
  const link = firstLinkOn(path);
  if (link) {
    draft.links.set(link, readlinkSync(link));
    const target = realPath(path);
    // A link to a whole writable folder would make all of it read-only. A loop of links leads nowhere.
    if (!draft.writable.some((root) => isWithin(target, root)) && !firstLinkOn(target)) protect(draft, target);
  } else if (draft.view.canChange(path)) {
    if (statOf(path)) draft.view.set(path, READ_ONLY);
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
    // A call could otherwise hide a whole folder from later calls, with one link in the workspace.
    const isUsers = !draft.view.canChange(path) || dirname(path) === draft.home;
    const isWhole = isWithin(target, draft.confinement.workspace) || isWithin(target, draft.home);
    const canCover = statOf(target)?.isFile() || (isUsers && !isWhole && statOf(target)?.isDirectory());
    if (!canCover || isUnder(draft.confinement.secrets, target)) return;
    // Without the link, the next call would not know that its target is secret.
    draft.links.set(path, readlinkSync(path));
    cover(draft, target, note);
  } else if (stats && draft.view.shows(path)) {
    if (stats.isDirectory()) draft.view.set(path, EMPTY);
    else showStandIn(draft, path, note);
  }
}

const FORBIDDEN_NOTE = `${NOTE_START} from every command.\n`;
const secretNote = (target: string) =>
  `${NOTE_START}. To ask for it, start the command with the line:\n${askingLine({ kind: "read", target })}\n`;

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
  if (shown === text || !statOf(path)?.isFile()) return;
  showStandIn(draft, path, shown);
  if (path !== finding.path) protect(draft, finding.path);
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
function runLater({ home, view, confinement, userEnv }: Draft): string[] {
  // Nearly every program keeps something that it runs among the home's dot files.
  const dotFiles = entriesOf(home)
    .map(({ name }) => name)
    .filter((name) => name.startsWith(".") && ![".git", ".gitignore"].includes(name));
  const inHome = [...dotFiles, ...TOOLCHAINS, ...RUN_FROM_HOME].map((name) => join(home, name));
  // A project's own programs, as in .venv/bin, are its ordinary work.
  const searchPath = view.canChange(home) ? (userEnv.PATH ?? "").split(":") : [];
  const onPath = searchPath.filter((path) => path.startsWith(`${home}/`) && !/venv\/|node_modules\//.test(path));
  return [...inHome, ...onPath, ...confinement.skills, ...OWN_CODE];
}

export function guardFiles(draft: Draft): void {
  const { view, hidden } = draft;
  // An outer folder comes first, so that nothing is mounted inside one that is covered.
  const findings = draft.findings.toSorted((first, second) => first.path.length - second.path.length);

  for (const path of makeHostFolders(draft)) protect(draft, path);
  for (const path of hidden) {
    for (const inner of view.below(path)) view.mounts.delete(inner);
    if (view.canChange(path) && !statOf(path)) draft.watched.add(path);
    cover(draft, path, FORBIDDEN_NOTE);
  }
  for (const finding of findings) if (!isUnder(hidden, finding.path)) RULES[finding.kind]?.(draft, finding);
  for (const path of runLater(draft)) protect(draft, path);
  // A named path may lie in a folder that has just been protected or covered.
  for (const path of draft.confinement.write) {
    const isShut = isUnder(draft.writable, path) && !view.mounts.has(path) && !view.canChange(path);
    if (isShut && statOf(path) && !isUnder(hidden, path) && view.shows(path)) view.set(path, WRITABLE);
  }
}

/** Shows a copy of a file at `path`, whatever else is there. */
export function showExtra(draft: Draft, from: string, path: string): void {
  const replacesRealFile = draft.view.shows(path) || draft.standIns.has(path);
  const copy = showContent(draft, path, readFileSync(from), statSync(from).mode & 0o777);
  if (replacesRealFile) draft.standIns.set(path, copy);
}
