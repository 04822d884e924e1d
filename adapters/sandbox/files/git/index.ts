// Guards the repositories in a call's view, and sets up the call's git.
import { dirname, join, relative, resolve } from "node:path";
import { isWithin } from "../../../../core/effects/engine/pattern.ts";
import type { Resource } from "../../../../core/review/resources.ts";
import { attempt, realPath } from "../../../hosts/shared/files.ts";
import type { Environment } from "../../platform.ts";
import { isOwnWork } from "../after/own-work.ts";
import { type Draft, showContent } from "../draft.ts";
import { entriesOf, IS_LINUX, makeFolderExact, readExact, statOf } from "../exact-paths.ts";
import { withoutLogins } from "../logins.ts";
import { isNamed, protect } from "../mounts/guard.ts";
import { emptyHostFolders } from "../mounts/host-folders.ts";
import { isUnder } from "../places.ts";
import type { Finding } from "../survey/index.ts";
import { adoptChanges, type ConfigCopy, type Setting, settingsIn, textOf } from "./config.ts";
import { isHarmless } from "./safe-settings.ts";
import { hideStandInsFromGit } from "./stand-ins.ts";
import { COPIES_FOLDER, WRAPPER_FOLDER, wrapperScript } from "./wrapper.ts";

const RUNS_NO_HOOK: Setting[] = [
  ["core.hooksPath", "/dev/null"],
  ["core.fsmonitor", ""],
  ["safe.bareRepository", "explicit"],
];
/** Only a config that holds one of these words names other files, and so is worth starting git for. */
const NAMES_FILES = /hookspath|include|excludesfile|attributesfile/i;
const MAX_INCLUDE_DEPTH = 10;

/** Returns the settings of a config file and of the files that it includes, and protects those files. */
function followConfig(draft: Draft, file: string, depth = 0): Setting[] {
  const text = readExact(realPath(file))?.toString() ?? "";
  const settings = (NAMES_FILES.test(text) && attempt(() => settingsIn(draft, text))) || [];
  return settings.flatMap(([key, value]): Setting[] => {
    if (!/^include(if\..*)?\.path$/.test(key) || depth >= MAX_INCLUDE_DEPTH) return [[key, value]];
    const included = resolve(dirname(file), value.replace(/^~(?=\/)/, draft.home));
    protect(draft, included);
    return followConfig(draft, included, depth + 1);
  });
}

function protectHooks(draft: Draft, folder: string): void {
  if (draft.writable.some((root) => isWithin(folder, root))) return;
  protect(draft, folder);
  // Husky's hooks only start the scripts in the folder above them.
  if (folder.endsWith("/.husky/_") && statOf(folder)) protect(draft, dirname(folder));
  // A hook is often a link to a script in the project.
  for (const entry of entriesOf(folder)) if (entry.isSymbolicLink()) protect(draft, join(folder, entry.name));
}

/** Shows a repository's config without its logins. A widened call sees only the settings that run nothing. */
function showConfig(draft: Draft, file: string, copies: ConfigCopy[]): void {
  const { view, confinement } = draft;
  const isOpen = isNamed(draft, file) || (isOwnWork(draft, file) && !confinement.widened);
  if (isOpen || !view.shows(file)) return;
  const isEditable = view.canChange(file);
  protect(draft, file);
  const text = readExact(file)?.toString();
  if (text === undefined || !IS_LINUX) return;

  const visible = isUnder(confinement.secrets, file) ? text : withoutLogins(text);
  const shown = confinement.widened
    ? textOf((attempt(() => settingsIn(draft, visible)) ?? []).filter(isHarmless))
    : visible;
  if (!isEditable && shown === text) return;
  const copy = showContent(draft, file, shown);
  if (!isEditable) return;
  view.set(`${COPIES_FOLDER}/${copies.length}`, { kind: "substitute", source: copy, writable: true });
  copies.push({ file, copy, shown });
}

function addSettings(env: Environment, settings: Setting[]): void {
  let count = Number(env.GIT_CONFIG_COUNT) || 0;
  for (const [key, value] of settings) {
    env[`GIT_CONFIG_KEY_${count}`] = key;
    env[`GIT_CONFIG_VALUE_${count}`] = value;
    env.GIT_CONFIG_COUNT = String(++count);
  }
}

/** Returns a function to run when the call ends. It keeps the safe changes to config, and returns the others. */
export function guardGit(draft: Draft, env: Environment): () => Resource[] {
  const { home, view, confinement } = draft;
  const found = (kind: Finding["kind"]) => [
    ...new Set(draft.findings.filter((finding) => finding.kind === kind).map(({ path }) => path)),
  ];
  const usersFiles = [
    "/etc/gitconfig",
    join(home, ".config/git/config"),
    draft.userEnv.GIT_CONFIG_GLOBAL ?? join(home, ".gitconfig"),
  ];
  const user = usersFiles.flatMap((file) => followConfig(draft, file));
  const local = found("git-config").flatMap((file) => followConfig(draft, file));

  // A relative core.hooksPath is taken from the top of whichever work tree git runs in.
  const workTrees = [...found("git-folder"), ...found("git-pointer")]
    .filter((path) => path.endsWith("/.git"))
    .map(dirname);
  const hooksPaths = [...user, ...local].filter(([key]) => key === "core.hookspath");
  for (const root of new Set([confinement.workspace, ...workTrees])) {
    for (const [, path] of hooksPaths) protectHooks(draft, resolve(root, path.replace(/^~(?=\/)/, home)));
  }
  for (const folder of found("git-folder")) {
    const hooks = join(folder, "hooks");
    const needsHooks = folder.endsWith("/.git") && view.canChange(hooks) && !isUnder([...draft.memory.clones], folder);
    if (needsHooks) attempt(() => makeFolderExact(hooks));
    if (statOf(hooks)) protectHooks(draft, hooks);
  }
  for (const pointer of found("git-pointer")) protect(draft, pointer);
  const copies: ConfigCopy[] = [];
  for (const file of found("git-config")) showConfig(draft, file, copies);

  if (confinement.widened) addSettings(env, RUNS_NO_HOOK);
  if (IS_LINUX) addSettings(env, hideStandInsFromGit(draft, user));
  if (copies.length > 0) {
    const emptyFolders = emptyHostFolders(draft).map((folder) => relative(confinement.workspace, folder));
    showContent(draft, `${WRAPPER_FOLDER}/git`, wrapperScript(emptyFolders), 0o755);
    env.PATH = `${WRAPPER_FOLDER}:${env.PATH ?? "/usr/bin:/bin"}`;
  }

  return () =>
    copies
      .filter((copy) => !attempt(() => adoptChanges(draft, copy)))
      .map(({ file }) => ({ kind: "write", target: file }));
}
