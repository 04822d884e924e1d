// The record of one call's effects.
// Every part of the analysis reports to it, and it classifies each path that is touched.

import { clip } from "../../base/text.ts";
import {
  type Details,
  type Effect,
  type EffectKind,
  HARMLESS_IF_CONFINED,
  type Part,
  reachesNetwork,
} from "../effect.ts";
import { type Budget, checkLimit, createBudget, MAX_FILES, MAX_PATH_CHARACTERS, stepsToClassify } from "./budget.ts";
import { createFileFinder, type FindFiles } from "./file-finder.ts";
import { createLosses } from "./losses.ts";
import {
  type HostPaths,
  isCredential,
  isGuarded,
  isNullDevice,
  isOnlyListed,
  isPersistent,
  isSettingsFile,
  zoneOf,
} from "./path-classes.ts";
import { isExact, isGlob, isUrl, isWithin, showHoles, splitAtHole, UNKNOWN_TEXT } from "./pattern.ts";
import { isIdleWrite, isOwnFixture } from "./scratch.ts";
import { createScriptLoader, type ScriptLoader } from "./script-loader.ts";
import { isSecret } from "./secrets.ts";
import { reaching } from "./servers.ts";
import type { TouchOptions } from "./touch-options.ts";
import type { VirtualFs } from "./virtual-fs.ts";

/** A longer command is left out of its effects, so no standing rule covers it. */
const MAX_ATTRIBUTED_COMMAND = 1000;

export interface WrittenText {
  path: string;
  text: string;
  part: Part;
}

/** Gathers what a call would do, part by part. */
export interface Trace extends ScriptLoader, Pick<Budget, "spend" | "counted"> {
  paths: HostPaths;
  disk: VirtualFs;
  parts: Part[];
  findFiles: FindFiles;
  /** The files that the call gives to `skillguard` as its credential. */
  agentCredentials: ReadonlySet<string>;
  /** The text that the call writes to files, as far as it is known. It is kept only if the user can be asked. */
  writtenTexts: WrittenText[];
  /** Runs `body`. For a confined call it gives up on `what` after this many steps, and returns false. */
  bounded(what: string, steps: number, body: () => void): boolean;
  /** Starts a new part. Later effects are added to it. */
  beginPart(text: string): void;
  /** Attributes the effects of `body` to a command that the agent typed, or to none. The outermost use decides. */
  asCommand<Result>(command: string | undefined, body: () => Result): Result;
  /** Records an effect whose target is not classified as a path. A URL's host is filled in. */
  add(kind: EffectKind, target: string, details?: Details): void;
  /** Records an effect only for a confined call. Any other call is refused by now, as not understood or worse. */
  addIfConfined(kind: EffectKind, target: string, details?: Details): void;
  /**
   * Records a read, write or deletion of an absolute path, with any secret, protected file or persistence that it
   * reaches.
   */
  touch(kind: "read" | "write" | "delete", path: string, how?: TouchOptions): void;
  /** Records something that the analysis cannot follow. */
  notUnderstood(what: string, details?: Details): void;
  /** How many times something has not been understood so far. */
  notUnderstoodCount(): number;
  /** Records the use of a command that changes Skillguard or a host's settings. */
  addProtected(target: string): void;
  /** Records that work under this path is discarded. */
  addSweepingDelete(path: string): void;
  /** Notes that files were moved, so that deleting their new place still counts as losing them. */
  noteMove(from: string, to: string): void;
  /** Notes that the call may create this path, so that whatever is there later is the conversation's own. */
  noteIfNew(path: string): void;
  /** Checks a credential that a Skillguard command is given. An agent may name its own credential, and no other. */
  useCredential(path: string): void;
  isInWorkspace(path: string): boolean;
  isWorthKeeping(path: string): boolean;
}

export function createTrace(paths: HostPaths, disk: VirtualFs): Trace {
  const parts: Part[] = [];
  let seen = new Set<string>();
  let notUnderstoodCount = 0;
  const losses = createLosses(paths, disk);
  const writtenTexts: WrittenText[] = [];
  const agentCredentials = new Set<string>();
  let attribution: Pick<Effect, "command"> | undefined;
  const { spend, spendOnResult, counted, attempt } = createBudget(paths.confined);
  const findFiles = createFileFinder(disk, spend);

  function record(effect: Effect): void {
    if (effect.kind === "not_understood") notUnderstoodCount++;
    const shown = { ...effect, ...attribution, target: showHoles(clip(effect.target, MAX_PATH_CHARACTERS)) };
    const key = JSON.stringify(shown);
    if (seen.has(key)) return;
    spendOnResult(key.length);
    seen.add(key);
    parts.at(-1)?.effects.push(shown);
  }

  function add(kind: EffectKind, target: string, details?: Details): void {
    record({ kind, target, ...(reachesNetwork({ kind }) && isUrl(target) && reaching(target)), ...details });
  }

  const notUnderstood = (what: string, details?: Details) => add("not_understood", what, details);

  /** Records what can be told from the end of a path whose start is unknown. */
  function recordUnknownPath(kind: "read" | "write" | "delete", path: string, how: TouchOptions): void {
    notUnderstood(`a path to ${kind}: ${path}`, kind === "delete" ? { meaning: "unknown_deletion" } : {});
    if (!paths.confined) return;
    const end = path.slice(path.lastIndexOf(UNKNOWN_TEXT) + 1).slice(-MAX_PATH_CHARACTERS);
    if (!how.namesOnly && end.startsWith("/") && isCredential(`/_${end}`)) add("credentials", path, how.details);
    if (kind === "write" && end.startsWith("/") && isPersistent(`/_${end}`)) add("persistence", path, how.details);
    if (kind === "delete" && losses.couldSweep(path, how)) add("delete", path, { sweeping: true });
  }

  /**
   * Records the secrets and settings files that a folder or a glob reaches, though the call does not name them.
   */
  function recordUnnamedFiles(kind: "read" | "write" | "delete", path: string, how: TouchOptions): void {
    // The sandbox hides the secrets that a confined call would pass over, so its folders need not be listed.
    if (kind === "read" && !how.namesOnly && !how.selective && !paths.confined)
      for (const secret of findFiles(isCredential, path, { recursive: Boolean(how.recursive) }))
        add("credentials", secret);
    // `**` comes from a search through every folder, such as `find -name '*.json'`.
    if (kind !== "read" && path.includes("/**/"))
      for (const target of findFiles(isSettingsFile, path, { recursive: false }))
        record({ kind, target, zone: "guarded" });
  }

  function touch(kind: "read" | "write" | "delete", given: string, how: TouchOptions = {}): void {
    spend(paths.confined ? stepsToClassify(given) + disk.takeSteps() : 1);
    // Such a call is denied whatever else it does, so the rest of the analysis would be wasted.
    if (paths.confined) checkLimit(disk.wanted.size, MAX_FILES, "touches more than the limit of % files");
    if (isNullDevice(given)) return;
    if (given.includes(UNKNOWN_TEXT)) {
      recordUnknownPath(kind, given, how);
      return;
    }
    checkLimit(given.length, MAX_PATH_CHARACTERS, "names a path longer than the limit of % characters");
    const path = disk.resolve(given);
    const names = [...new Set([given, path])];
    const reachesContents = Boolean(how.recursive) && !how.namesOnly;
    // The sandbox hides the protected files that a search would pass over.
    const isSearch = paths.confined && kind === "read" && reachesContents;
    const isFixture = names.every((name) => isOwnFixture(kind, name, paths, disk));
    const isProtected = (name: string) =>
      isGuarded(name, paths, kind !== "read", reachesContents && !isSearch) &&
      !(isFixture && isSettingsFile(name)) &&
      !(kind === "read" && how.namesOnly && (isOnlyListed(name, paths) || (paths.confined && isGlob(name))));
    const zone = names.some(isProtected) ? "guarded" : zoneOf(path, paths);
    const sweeping = kind !== "read" && losses.isSweeping(kind, path, how);
    const isHarmless =
      (sweeping && losses.losesLittle(path, how)) || (kind === "write" && isIdleWrite(path, how, paths));
    const weight = { ...(sweeping && { sweeping }), ...(isHarmless && HARMLESS_IF_CONFINED) };
    record({ kind, target: path, zone, ...weight, ...how.details });

    if (isSearch && zone !== "workspace" && isWithin(splitAtHole(path)[0], paths.home))
      add("credentials", `files among everything in ${path}`);
    const details = isFixture ? HARMLESS_IF_CONFINED : how.details;
    if (!how.namesOnly && names.some((name) => isSecret(name, paths, disk))) add("credentials", path, details);
    if (zone === "workspace") recordUnnamedFiles(kind, path, how);
    if (kind === "write" && names.some(isPersistent))
      add("persistence", path, how.makesFolder && zone === "workspace" ? HARMLESS_IF_CONFINED : details);
    if (paths.confined && how.makesFolder) losses.noteIfNew(path);
    if (kind === "read" || how.keepsContent || (kind === "delete" && isGlob(path))) return;
    const [text, part] = [how.edited ?? how.content, parts.at(-1)];
    if (paths.asks && text && part) writtenTexts.push({ path, text, part });
    for (const name of names) disk.write(name, how.content ?? UNKNOWN_TEXT, Boolean(how.recursive));
  }

  return {
    paths,
    disk,
    parts,
    agentCredentials,
    writtenTexts,
    bounded(what, steps, body) {
      if (!paths.confined) body();
      const isFinished = !paths.confined || attempt(steps, body);
      if (!isFinished) notUnderstood(`the rest of ${what}, which takes too long to analyse`);
      return isFinished;
    },
    add,
    addIfConfined: (...effect) => (paths.confined ? add(...effect) : undefined),
    notUnderstood,
    spend,
    counted,
    touch,
    findFiles,
    notUnderstoodCount: () => notUnderstoodCount,
    ...createScriptLoader(paths, disk, { touch, notUnderstood, spend }),
    addProtected: (target) => record({ kind: "run", target, zone: "guarded" }),
    addSweepingDelete(path) {
      const isScratch = paths.confined && !losses.isWorthKeeping(path);
      add("delete", path, { zone: zoneOf(path, paths), sweeping: true, ...(isScratch && HARMLESS_IF_CONFINED) });
    },
    isInWorkspace: (path) => !path.includes(UNKNOWN_TEXT) && zoneOf(path, paths) === "workspace",

    isWorthKeeping: losses.isWorthKeeping,
    noteMove: losses.noteMove,
    noteIfNew: losses.noteIfNew,

    useCredential(path) {
      // The sandbox finds out what a variable names, and shows the file only if it is an agent's credential.
      if (paths.confined && path === UNKNOWN_TEXT) return;
      if (!isExact(path) || isGuarded(disk.resolve(path), paths, false, false)) touch("read", path);
      else agentCredentials.add(disk.resolve(path));
    },

    asCommand(command, body) {
      if (attribution) return body();
      attribution = command !== undefined && command.length <= MAX_ATTRIBUTED_COMMAND ? { command } : {};
      try {
        return body();
      } finally {
        attribution = undefined;
      }
    },

    beginPart(text) {
      const part = { text, effects: [] };
      spendOnResult(JSON.stringify(part).length);
      parts.push(part);
      seen = new Set();
    },
  };
}
