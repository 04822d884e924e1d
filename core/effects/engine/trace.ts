// The record of one call's effects.
// Every part of the analysis reports to it, and it classifies each path that is touched.
import { clip } from "../../base/text.ts";
import type { Effect, EffectKind, Part } from "../effect.ts";
import { type Budget, checkLimit, createBudget, MAX_PATH_CHARACTERS } from "./budget.ts";
import { createFileFinder, type FindFiles } from "./file-finder.ts";
import {
  type HostPaths,
  isCredential,
  isDerived,
  isGuarded,
  isNullDevice,
  isPersistent,
  isSettingsFile,
  zoneOf,
} from "./path-classes.ts";
import { baseName, isExact, isGlob, isWithin, overlap, showHoles, UNKNOWN_TEXT } from "./pattern.ts";
import { isGitLock, repositoryDamagedBy } from "./repository.ts";
import { createScriptLoader, type ScriptLoader } from "./script-loader.ts";
import { FOLDER, type VirtualFs } from "./virtual-fs.ts";

/** How a program reads, writes or deletes a path. */
export interface TouchOptions {
  /** The program reaches everything in a folder. */
  recursive?: boolean;
  /** In a folder or under a glob, the program shows no secret: it skips such files, or prints nothing of them. */
  selective?: boolean;
  /** The program reads names and sizes, and not what is in the files. */
  namesOnly?: boolean;
  /** What a write leaves in the file, if that is known. */
  content?: string;
  /** The write changes only the file's mode, dates or the like. */
  keepsContent?: boolean;
}

/** Gathers what a call would do, part by part. */
export interface Trace extends ScriptLoader, Pick<Budget, "spend" | "counted"> {
  paths: HostPaths;
  disk: VirtualFs;
  parts: Part[];
  findFiles: FindFiles;
  /** Starts a new part. Later effects are added to it. */
  beginPart(text: string): void;
  /** Records an effect whose target is not classified as a path. */
  add(kind: EffectKind, target: string): void;
  /**
   * Records a read, write or deletion of an absolute path, with any secret, protected file or persistence that it
   * reaches.
   */
  touch(kind: "read" | "write" | "delete", path: string, how?: TouchOptions): void;
  /** Records something that the analysis cannot follow. */
  notUnderstood(what: string): void;
  /** How many times something has not been understood so far. */
  notUnderstoodCount(): number;
  /** Records the use of a command that changes Skillguard or a host's settings. */
  addProtected(target: string): void;
  /** Records that work under this path is discarded. */
  addSweepingDelete(path: string): void;
  /** Notes that files were moved, so that deleting their new place still counts as losing them. */
  noteMove(from: string, to: string): void;
  /** Checks a credential that a Skillguard command is given. An agent may name its own credential, and no other. */
  useCredential(path: string): void;
  isInWorkspace(path: string): boolean;
}

export function createTrace(paths: HostPaths, disk: VirtualFs): Trace {
  const parts: Part[] = [];
  let seen = new Set<string>();
  let notUnderstoodCount = 0;
  /** Where this call has moved files that are worth keeping. */
  const movedTo: string[] = [];
  const { spend, spendOnResult, counted } = createBudget();
  const findFiles = createFileFinder(disk, spend);

  function record(effect: Effect): void {
    if (effect.kind === "not_understood") notUnderstoodCount++;
    const shown = { ...effect, target: showHoles(clip(effect.target, MAX_PATH_CHARACTERS)) };
    const key = JSON.stringify(shown);
    if (seen.has(key)) return;
    spendOnResult(key.length);
    seen.add(key);
    parts.at(-1)?.effects.push(shown);
  }

  const add = (kind: EffectKind, target: string) => record({ kind, target });
  const notUnderstood = (what: string) => add("not_understood", what);
  const isAgentMade = (path: string) => [...disk.made].some((own) => isWithin(own, path));

  /** Whether a write or a deletion could lose files that it does not name, or a repository's history. */
  function isSweeping(kind: "write" | "delete", path: string, how: TouchOptions): boolean {
    const takesAll = kind === "write" ? /^\*+(\.\*)?$/.test(baseName(path)) : how.recursive || isGlob(path);
    if (takesAll && !isGitLock(path) && isWorthKeeping(path)) return true;
    const repository = repositoryDamagedBy(path);
    // Writing a hook or git's config is reported as persistence, which is the stricter of the two.
    const losesNothing = kind === "write" && (how.keepsContent || how.content === FOLDER || isPersistent(path));
    return repository !== undefined && !losesNothing && isWorthKeeping(`${repository}/.git`);
  }

  /**
   * Whether losing the path loses work. What the agent made, what a build can make again and scratch files do not
   * count.
   */
  function isWorthKeeping(path: string): boolean {
    if (movedTo.some((moved) => overlap(path, moved) !== undefined)) return true;
    if (isAgentMade(path)) return false;
    if (isWithin(paths.workspace, path)) return !isDerived(path.slice(paths.workspace.length));
    const isWholeFolder = (dir: string) => path === dir || path.startsWith(`${dir}/*`);
    return zoneOf(path, paths) !== "temporary" || paths.temporary.some(isWholeFolder);
  }

  /**
   * Records the secrets and settings files that a folder or a glob reaches, though the call does not name them.
   */
  function recordUnnamedFiles(kind: "read" | "write" | "delete", path: string, how: TouchOptions): void {
    if (kind === "read" && !how.namesOnly && !how.selective)
      for (const secret of findFiles(isCredential, path, { recursive: Boolean(how.recursive) }))
        add("credentials", secret);
    // `**` comes from a search through every folder, such as `find -name '*.json'`.
    if (kind !== "read" && path.includes("/**/"))
      for (const target of findFiles(isSettingsFile, path, { recursive: false }))
        record({ kind, target, zone: "guarded" });
  }

  function touch(kind: "read" | "write" | "delete", given: string, how: TouchOptions = {}): void {
    spend();
    if (isNullDevice(given)) return;
    if (given.includes(UNKNOWN_TEXT)) {
      notUnderstood(`a path to ${kind}: ${given}`);
      return;
    }
    checkLimit(given.length, MAX_PATH_CHARACTERS, "names a path longer than the limit of % characters");
    const path = disk.resolve(given);
    const names = [...new Set([given, path])];
    const reachesContents = Boolean(how.recursive) && !how.namesOnly;
    const zone = names.some((name) => isGuarded(name, paths, kind !== "read", reachesContents))
      ? "guarded"
      : zoneOf(path, paths);
    record({ kind, target: path, zone, ...(kind !== "read" && isSweeping(kind, path, how) && { sweeping: true }) });

    if (!how.namesOnly && names.some(isCredential)) add("credentials", path);
    if (zone === "workspace") recordUnnamedFiles(kind, path, how);
    if (kind === "write" && names.some(isPersistent)) add("persistence", path);
    if (kind === "read" || how.keepsContent || (kind === "delete" && isGlob(path))) return;
    for (const name of names) disk.write(name, how.content ?? UNKNOWN_TEXT, Boolean(how.recursive));
  }

  return {
    paths,
    disk,
    parts,
    add,
    notUnderstood,
    spend,
    counted,
    touch,
    findFiles,
    notUnderstoodCount: () => notUnderstoodCount,
    ...createScriptLoader(paths, disk, { touch, notUnderstood, spend }),
    addProtected: (target) => record({ kind: "run", target, zone: "guarded" }),
    addSweepingDelete: (path) => record({ kind: "delete", target: path, zone: zoneOf(path, paths), sweeping: true }),
    isInWorkspace: (path) => !path.includes(UNKNOWN_TEXT) && zoneOf(path, paths) === "workspace",

    noteMove(from, to) {
      if (isWorthKeeping(from)) movedTo.push(to);
      if (isAgentMade(from)) return;
      // A folder that now holds the user's only copy is no longer the agent's own to sweep away.
      for (const own of disk.made) if (isWithin(own, to)) disk.made.delete(own);
    },

    useCredential(path) {
      if (!isExact(path) || isGuarded(disk.resolve(path), paths, false, false)) touch("read", path);
    },

    beginPart(text) {
      const part = { text, effects: [] };
      spendOnResult(JSON.stringify(part).length);
      parts.push(part);
      seen = new Set();
    },
  };
}
