// Keeps git from noticing the files that a call sees a stand-in for, without any change to the repository.
import { chmodSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { realPath } from "../../../hosts/shared/files.ts";
import { type Draft, NOTE_START, showContent } from "../draft.ts";
import { readExact } from "../exact-paths.ts";
import { emptyHostFolders } from "../mounts/host-folders.ts";
import { INSIDE, isUnder, SYSTEM_FOLDERS } from "../places.ts";
import type { Setting } from "./config.ts";
import { type IndexEntry, indexEntryOf } from "./tracked.ts";

/**
 * Whenever git does read a stand-in, this filter gives it what the index has. For a file that is not in the index it
 * fails, so that not even `git add --force` commits a stand-in.
 */
const CLEAN = `if grep -qxF -- "$(pwd -P)"/%f ${INSIDE}/git/hidden; then cat >/dev/null; git cat-file blob :0:%f; else cat; fi`;
/** The index is the agent's to write, so the size in it may be anything. */
const MAX_STAND_IN_BYTES = 16 * 1024 * 1024;

/** Gives a stand-in the size, time and mode that the index expects. Only a note is ever cut short for this. */
function disguise(source: string, { size, mtimeSec, mode }: IndexEntry): void {
  const shown = readFileSync(source);
  const least = shown.toString().startsWith(NOTE_START) ? 0 : shown.length;
  const content = Buffer.alloc(Math.max(least, Math.min(size, MAX_STAND_IN_BYTES)), "\n");
  shown.copy(content);
  writeFileSync(source, content);
  chmodSync(source, mode & 0o100 ? 0o755 : 0o644);
  utimesSync(source, mtimeSec, mtimeSec);
}

/** Returns a pattern for a file as seen from each folder above it, because any of them may become a repository. */
function patternsFor(path: string): string[] {
  const names = path
    .replace(/[\\*?[]/g, "\\$&")
    .replace(/[\s"]/g, "?")
    .split("/")
    .slice(1);
  return names.map((_, start) => `/${names.slice(start).join("/")}`);
}

/** Returns the settings that the call's git needs. `user` holds the user's own, whose lists of patterns are kept. */
export function hideStandInsFromGit(draft: Draft, user: Setting[]): Setting[] {
  const { home, standIns, writable, confinement } = draft;
  const inReach = [...standIns].filter(
    ([path]) => isUnder([confinement.workspace, ...writable], path) || !isUnder(SYSTEM_FOLDERS, path),
  );
  // `git clean` and `git stash -u` would try to remove an empty folder, and fail on its mount.
  const emptyFolders = emptyHostFolders(draft);
  if (inReach.length === 0 && emptyFolders.length === 0) return [];

  let anyTracked = false;
  for (const [path, source] of inReach) {
    const entry = indexEntryOf(path);
    if (entry) disguise(source, entry);
    anyTracked ||= entry !== undefined;
  }
  const paths = inReach.map(([path]) => path);
  const patterns = [...new Set(paths.flatMap(patternsFor))];

  const extend = (key: string, name: string, lines: string[]): Setting => {
    const usual = join(draft.userEnv.XDG_CONFIG_HOME ?? join(home, ".config"), "git", name);
    const own = user.findLast(([other]) => other === key)?.[1].replace(/^~(?=\/)/, home);
    const file = realPath(own ?? usual);
    // The file may be one that a call can replace with a link to a secret.
    const canShow = draft.view.shows(file) || !isUnder(writable, own ?? usual);
    showContent(draft, `${INSIDE}/git/${name}`, `${(canShow && readExact(file)) || ""}\n${lines.join("\n")}\n`);
    return [key, `${INSIDE}/git/${name}`];
  };
  showContent(draft, `${INSIDE}/git/hidden`, `${paths.join("\n")}\n`);
  // A stand-in has another inode and ctime than the file that git last saw.
  const comparesLess: Setting[] = [
    ["core.checkStat", "minimal"],
    ["core.trustctime", "false"],
  ];
  return [
    extend("core.excludesfile", "ignore", [...patterns, ...emptyFolders.flatMap(patternsFor)]),
    extend(
      "core.attributesfile",
      "attributes",
      patterns.map((pattern) => `${pattern} filter=skillguard`),
    ),
    ["filter.skillguard.clean", CLEAN],
    ["filter.skillguard.smudge", "cat"],
    ["filter.skillguard.required", "true"],
    ...(anyTracked ? comparesLess : []),
  ];
}
