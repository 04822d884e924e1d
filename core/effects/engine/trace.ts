import { clip } from "../../base/text.ts";
import type { Effect, EffectKind, Part } from "../effect.ts";
import { checkLimit, createBudget, MAX_PATH_CHARACTERS } from "./budget.ts";
import { createFileFinder } from "./file-finder.ts";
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
import { baseName, isExact, isGlob, isWithin, overlap, spelled, UNKNOWN_TEXT } from "./pattern.ts";
import { isGitLock, repositoryDamagedBy } from "./repository.ts";
import { createScriptLoader } from "./script-loader.ts";
import { FOLDER, type VirtualFs } from "./virtual-fs.ts";

export interface Touch {
  /** It reaches everything in a folder. */
  recursive?: boolean;
  /** In a folder, it skips hidden or ignored files, or shows nothing of what it finds. */
  selective?: boolean;
  /** A read of names and sizes, and not of what is in the files. */
  namesOnly?: boolean;
  /** What a write leaves there, if that is known. */
  content?: string;
  /** A write of a file's mode or the like. */
  keepsContent?: boolean;
}

export type Trace = ReturnType<typeof createTrace>;

/** Gathers what a call would do, part by part. */
export function createTrace(setting: HostPaths, disk: VirtualFs) {
  const parts: Part[] = [];
  let seen = new Set<string>();
  let doubts = 0;
  /** Where this call has moved files that are worth keeping. */
  const movedTo: string[] = [];
  const { spend, report, counted } = createBudget();
  const findFiles = createFileFinder(disk, spend);

  function record(effect: Effect): void {
    if (effect.kind === "not_understood") doubts++;
    const shown = { ...effect, target: spelled(clip(effect.target, MAX_PATH_CHARACTERS)) };
    const key = JSON.stringify(shown);
    if (seen.has(key)) return;
    report(key.length);
    seen.add(key);
    parts.at(-1)?.effects.push(shown);
  }

  const add = (kind: EffectKind, target: string) => record({ kind, target });
  const unclear = (what: string) => add("not_understood", what);

  function isSweeping(kind: "write" | "delete", path: string, how: Touch): boolean {
    const takesAll = kind === "write" ? /^\*+(\.\*)?$/.test(baseName(path)) : how.recursive || isGlob(path);
    if (takesAll && !isGitLock(path) && isWorthKeeping(path)) return true;
    const repository = repositoryDamagedBy(path);
    // Writing a hook or git's config is reported as persistence, which is the stricter of the two.
    const losesNothing = kind === "write" && (how.keepsContent || how.content === FOLDER || isPersistent(path));
    return repository !== undefined && !losesNothing && isWorthKeeping(`${repository}/.git`);
  }

  /** False for what the agent made, for what a build can make again, and for scratch files. */
  function isWorthKeeping(path: string): boolean {
    if (movedTo.some((moved) => overlap(path, moved) !== undefined)) return true;
    if ([...disk.made].some((own) => isWithin(own, path))) return false;
    if (isWithin(setting.workspace, path)) return !isDerived(path.slice(setting.workspace.length));
    const isAllOfIt = (dir: string) => path === dir || path.startsWith(`${dir}/*`);
    return zoneOf(path, setting) !== "temporary" || setting.temporary.some(isAllOfIt);
  }

  function touch(kind: "read" | "write" | "delete", given: string, how: Touch = {}): void {
    spend();
    if (isNullDevice(given)) return;
    if (given.includes(UNKNOWN_TEXT)) {
      unclear(`a path to ${kind}: ${given}`);
      return;
    }
    checkLimit(given.length, MAX_PATH_CHARACTERS, "names a path longer than the limit of % characters");
    const path = disk.resolve(given);
    const names = [...new Set([given, path])];
    const reaches = Boolean(how.recursive) && !how.namesOnly;
    const zone = names.some((name) => isGuarded(name, setting, kind !== "read", reaches))
      ? "guarded"
      : zoneOf(path, setting);
    record({ kind, target: path, zone, ...(kind !== "read" && isSweeping(kind, path, how) && { sweeping: true }) });

    if (!how.namesOnly && names.some(isCredential)) add("credentials", path);
    if (kind === "read" && !how.namesOnly && !how.selective && zone === "workspace")
      for (const secret of findFiles(isCredential, path, { recursive: reaches })) add("credentials", secret);
    // A search through every folder, such as `find -name '*.json'`, reaches a host's settings without naming them.
    if (kind !== "read" && zone === "workspace" && path.includes("/**/"))
      for (const target of findFiles(isSettingsFile, path, { recursive: false }))
        record({ kind, target, zone: "guarded" });
    if (kind === "write" && names.some(isPersistent)) add("persistence", path);
    if (kind === "read" || how.keepsContent || (kind === "delete" && isGlob(path))) return;
    for (const name of names) disk.write(name, how.content ?? UNKNOWN_TEXT, Boolean(how.recursive));
  }

  return {
    setting,
    disk,
    parts,
    add,
    unclear,
    spend,
    counted,
    touch,
    findFiles,
    /** How many times something has not been understood so far. */
    doubts: () => doubts,
    ...createScriptLoader(setting, disk, { touch, unclear, spend }),
    guard: (target: string) => record({ kind: "run", target, zone: "guarded" }),
    sweep: (path: string) => record({ kind: "delete", target: path, zone: zoneOf(path, setting), sweeping: true }),

    /** Whether files put there are still the user's to find. */
    isKept: (path: string) => !path.includes(UNKNOWN_TEXT) && zoneOf(path, setting) === "workspace",

    noteMove(from: string, to: string): void {
      if (isWorthKeeping(from)) movedTo.push(to);
      if ([...disk.made].some((own) => isWithin(own, from))) return;
      // A folder that now holds the user's only copy is no longer the agent's own to sweep away.
      for (const own of disk.made) if (isWithin(own, to)) disk.made.delete(own);
    },

    /** An agent may name its own credential, and no other. */
    useCredential(path: string): void {
      if (!isExact(path) || isGuarded(disk.resolve(path), setting, false, false)) touch("read", path);
    },

    begin(text: string): void {
      const part = { text, effects: [] };
      report(JSON.stringify(part).length);
      parts.push(part);
      seen = new Set();
    },
  };
}
