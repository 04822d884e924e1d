// The first half of a call's view: which of the machine's files it sees at all. Each folder is searched as it is shown.
import { readlinkSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { isWithin } from "../../../../core/effects/engine/pattern.ts";
import { ofAllHosts } from "../../../../core/hosts/index.ts";
import { ancestorsOf, realPath } from "../../../hosts/shared/files.ts";
import type { Draft } from "../draft.ts";
import { entriesOf, statOf } from "../exact-paths.ts";
import { repositoryAround } from "../git/repositories.ts";
import { surveyWritable } from "../git/submodules.ts";
import {
  isToolchain,
  isUnder,
  KERNEL_FOLDERS,
  OWN_CODE,
  SYSTEM_FOLDERS,
  TEMPORARY_FOLDERS,
  TOOLCHAINS,
} from "../places.ts";
import { isInClass } from "../survey/classes.ts";
import { type Finding, isPrivateFolder } from "../survey/index.ts";
import { EMPTY, READ_ONLY, WRITABLE } from "./view.ts";

/** How many folders are searched for secrets. What is larger than its limit is not shown. */
const LIMITS = { named: 50_000, unnamed: 300, wholeHome: 2000 };

/** The settings that git and package managers read. They are shown even where the rest of the home is not. */
const TOOL_SETTINGS = [
  ...[".gitconfig", ".config/git", ".npmrc", ".yarnrc", ".yarnrc.yml", ".pip", ".config/pip", ".config/uv"],
  ...[".config/go/env", ".condarc", ".m2/settings.xml", ".tool-versions", ".config/mise"],
];
/** These variables name files that tools need, such as certificates and the homes of toolchains. */
const NAMES_TOOL_FILES = /PATH$|_(HOME|ROOT|DIR|PREFIX|ENV|LINKS)$|^GOROOT$|CERT|CA_?(BUNDLE|INFO|FILE)|CONFIG/i;
const NAMES_OTHER_FILES = new RegExp(`^(XDG_|SKILLGUARD_|${ofAllHosts("configVariables").join("|")})`);

const isSystem = (path: string) => isUnder(SYSTEM_FOLDERS, path) && !isUnder(TEMPORARY_FOLDERS, path);
const isFolder = (path: string) => statOf(path)?.isDirectory() === true;

function isSecret(path: string): boolean {
  const isIn = (name: "settings" | "secret" | "mixed") => isInClass(name, path, isFolder(path));
  return isIn("settings") || (isIn("secret") && !isIn("mixed"));
}

function canShow({ hidden }: Draft, path: string): boolean {
  const isSandboxOwn = ["/", "/run", ...TEMPORARY_FOLDERS].includes(path) || isUnder(KERNEL_FOLDERS, path);
  const stats = statOf(path);
  return stats !== undefined && !stats.isSymbolicLink() && !isSandboxOwn && !isUnder(hidden, path);
}

const COVERED: Finding["kind"][] = ["settings", "secret", "private", "closed"];

/** Whether the call sees a path already, and it has been searched for secrets. */
const isSearched = ({ view, findings }: Draft, path: string) =>
  view.shows(path) &&
  !SYSTEM_FOLDERS.includes(view.mountPointOf(path)) &&
  !findings.some((found) => found.isFolder && COVERED.includes(found.kind) && isWithin(found.path, path));

/** Shows a path read-only. It returns how many folders it searched, or undefined if there were more than `limit`. */
function show(draft: Draft, path: string, limit = LIMITS.named): number | undefined {
  if (!canShow(draft, path) || isSearched(draft, path)) return 0;
  const found = draft.memory.survey(path, limit);
  if (!found) return undefined;
  if (!draft.view.mounts.has(path) || !draft.view.canChange(path)) draft.view.set(path, READ_ONLY);
  draft.findings = draft.findings.concat(found.findings);
  return found.folders;
}

/** Shows what a path leads to, and the links on the way. */
function showThroughLinks(draft: Draft, path: string, showTarget: (real: string) => void): void {
  const real = realPath(path);
  if (!statOf(real)) return;
  showTarget(real);
  const link = join(realPath(dirname(path)), basename(path));
  for (const alias of new Set([link, path])) {
    const isFree = draft.view.at(alias).kind === "empty" && draft.view.below(alias).length === 0;
    if (alias !== real && isFree && !isUnder(draft.hidden, alias))
      draft.view.set(alias, { kind: "link", target: real });
  }
}

function showSystem({ view, temporary, home }: Draft): void {
  for (const path of [...SYSTEM_FOLDERS, "/home"]) {
    const stats = statOf(path);
    if (stats?.isSymbolicLink()) view.set(path, { kind: "link", target: readlinkSync(path) });
    else if (stats && path !== "/home") view.set(path, READ_ONLY);
  }
  for (const path of TEMPORARY_FOLDERS) {
    if (isFolder(path)) view.set(path, { kind: "substitute", source: temporary, writable: true });
  }
  for (const path of [realPath("/home"), "/root", home])
    if (isFolder(path) && !view.mounts.has(path)) view.set(path, EMPTY);
}

function showWritable(draft: Draft, path: string): void {
  if (!canShow(draft, path) || isInClass("settings", path, isFolder(path))) return;
  // The workspace is always searched for itself, because the search of a folder above it may have skipped it.
  if (path !== draft.confinement.workspace && draft.view.canChange(path) && isSearched(draft, path)) return;
  for (const inner of draft.view.below(path)) if (draft.view.at(inner) === EMPTY) draft.view.mounts.delete(inner);
  draft.view.set(path, WRITABLE);
  draft.writable.push(path);
  draft.findings = draft.findings.concat(surveyWritable(draft.memory.survey, path));
}

/**
 * Builds the home from its entries. A secret is then simply absent, and stays so when a program outside replaces it,
 * which would undo a mount over it.
 */
function showHome(draft: Draft, isNamed: boolean): void {
  const { home, view, memory } = draft;
  let left = LIMITS.wholeHome;
  for (const entry of entriesOf(home)) {
    const path = join(home, entry.name);
    if (view.mounts.has(path) || isSecret(path) || isPrivateFolder(home, path) || isUnder(draft.hidden, path)) continue;
    if (entry.isSymbolicLink()) {
      if (view.below(path).length === 0) view.set(path, { kind: "link", target: readlinkSync(path) });
    } else if (entry.isFile()) {
      show(draft, path);
    } else if (entry.isDirectory()) {
      const usualLimit = memory.tooLarge.has(path) ? 0 : Math.min(left, LIMITS.unnamed);
      const searched = show(draft, path, isNamed ? LIMITS.named : usualLimit);
      left -= searched ?? 0;
      if (searched !== undefined) continue;
      memory.tooLarge.add(path);
      view.set(path, EMPTY);
    }
  }
}

/** A user may keep ~/.ssh or ~/.config elsewhere, under another name. What such a link leads to is classed as the link is. */
function searchLinksOfHome(draft: Draft): void {
  const { home, memory, view } = draft;
  for (const entry of entriesOf(home).filter((entry) => entry.isSymbolicLink() && entry.name.startsWith("."))) {
    const link = join(home, entry.name);
    const real = realPath(link);
    if (!view.shows(real) && view.below(real).length === 0) continue;
    const found: Finding[] | undefined = isSecret(link)
      ? [{ path: link, kind: "secret", isFolder: false }]
      : memory.survey(real, LIMITS.wholeHome, link)?.findings;
    draft.findings = draft.findings.concat(found ?? []);
  }
}

/** Shows the programs that are installed outside the system's folders, and what they need to run. */
function showTools(draft: Draft): void {
  const { home, view, confinement } = draft;
  const showUnlessSecret = (limit: number) => (path: string) => {
    const holdsUsersFiles =
      isWithin(path, home) || isWithin(path, confinement.workspace) || isPrivateFolder(home, path);
    if (!holdsUsersFiles && !isSecret(path) && !isSystem(path)) show(draft, path, limit);
  };
  for (const name of [...TOOLCHAINS, ...TOOL_SETTINGS]) {
    showThroughLinks(draft, join(home, name), showUnlessSecret(LIMITS.named));
  }
  for (const path of OWN_CODE) {
    showThroughLinks(draft, path, (real) => view.shows(real) || view.set(real, READ_ONLY));
  }

  const named = Object.entries(draft.userEnv)
    .filter(([name]) => NAMES_TOOL_FILES.test(name) && !NAMES_OTHER_FILES.test(name))
    .flatMap(([, value]) => value.split(":").filter((path) => isAbsolute(path)))
    .flatMap((path) => installationOf(join(path, ".")));
  for (const path of new Set(named)) {
    // A call could point a link in the workspace anywhere.
    if (!isUnder(draft.writable, path)) showThroughLinks(draft, path, showUnlessSecret(LIMITS.wholeHome));
  }
}

/** Returns a path, with what the programs in it need in order to run. */
function installationOf(path: string): string[] {
  const toolchain = ancestorsOf(path).findLast(isToolchain);
  if (toolchain) return [toolchain];
  const beside = /\/(bin|shims)$/.test(path) ? ["lib", "libexec", "include", "pyvenv.cfg"] : [];
  return [path, ...beside.map((name) => join(dirname(path), name))];
}

/** Searches a part of the system that a call names, if people keep projects there. Elsewhere, `*.pem` files are public. */
function searchSystem(draft: Draft, path: string): void {
  if (!isUnder(["/var", "/opt"], path)) return;
  const whole: Finding[] = isSecret(path) ? [{ path, kind: "secret", isFolder: isFolder(path) }] : [];
  draft.findings = draft.findings.concat(whole, draft.memory.survey(path, LIMITS.named)?.findings ?? []);
}

/** Whether the conversation has a file of its own at a path under /tmp. That file then comes before the machine's. */
function hasOwnTemporary({ temporary }: Draft, path: string): boolean {
  const root = TEMPORARY_FOLDERS.find((folder) => isWithin(folder, path));
  return root !== undefined && statOf(temporary + path.slice(root.length))?.isFile() === true;
}

export function showFiles(draft: Draft, cwd: string): void {
  const { confinement, home, view } = draft;
  const { workspace, write, skills, secrets, read, read_only_within: cap } = confinement;
  const outermostFirst = (paths: string[]) => paths.toSorted((first, second) => first.length - second.length);
  const repository = repositoryAround(workspace, home);

  showSystem(draft);
  const gitFolders = write.includes(workspace) ? repository.gitFolders : [];
  const roots = write.flatMap((path) => (path === "/" ? entriesOf(path).map(({ name }) => `/${name}`) : path));
  for (const path of outermostFirst([...roots, ...gitFolders])) showWritable(draft, path);

  const startsIn = isUnder(TEMPORARY_FOLDERS, cwd) ? [] : [cwd];
  const wanted = cap ?? [workspace, ...repository.workTrees, ...repository.gitFolders, ...startsIn, ...read];
  for (const path of outermostFirst([...wanted, ...skills])) {
    if (isWithin(path, home) || hasOwnTemporary(draft, path)) continue;
    if (isWithin(workspace, path) || skills.includes(path)) show(draft, path, Number.POSITIVE_INFINITY);
    else if (isSystem(path) && !isWithin(home, path)) searchSystem(draft, path);
    else if (!isSecret(path)) show(draft, path);
  }
  for (const path of secrets) if (!isInClass("settings", path, isFolder(path))) show(draft, path);
  showTools(draft);

  const namesHome = wanted.some((path) => isWithin(path, home));
  if (!view.shows(home) && (namesHome || !cap)) showHome(draft, namesHome);
  searchLinksOfHome(draft);
  // A cap may leave the call nothing of the folder in which it starts.
  if (isWithin(workspace, cwd) && canShow(draft, cwd) && !view.shows(cwd)) view.set(cwd, EMPTY);
}
