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
import {
  baseName,
  isExact,
  isGlob,
  isUrl,
  isWithin,
  overlap,
  parentOf,
  showHoles,
  splitAtHole,
  UNKNOWN_TEXT,
} from "./pattern.ts";
import { isGitLock, repositoryDamagedBy } from "./repository.ts";
import { canBeMadeAgain, isOneFile, isProgramsOwn, isRecipeOutput, matchesOnlyMadeFiles } from "./scratch.ts";
import { createScriptLoader, type ScriptLoader } from "./script-loader.ts";
import { reaching } from "./servers.ts";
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
  /** What an edit is likely to leave in the file. It is searched for sends, and never taken for a script to run. */
  edited?: string;
  /** The write changes only the file's mode, dates or the like. */
  keepsContent?: boolean;
  /** The files are moved within the workspace, so none is lost. */
  onlyMoves?: boolean;
  /** A line of a Makefile or of package.json asks for this. */
  byRecipe?: boolean;
  /** Added to every effect that is recorded. */
  details?: Details;
}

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
  /** Runs `body`. For a confined call it gives up on `what` after this many steps, and the analysis goes on. */
  bounded(what: string, steps: number, body: () => void): void;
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

  /** Whether a sweeping change takes nothing that a user with undo would want to be asked about. */
  function losesLittle(path: string, how: TouchOptions): boolean {
    const isRisky = repositoryDamagedBy(path) !== undefined || movedTo.some((moved) => overlap(path, moved));
    if (!paths.confined || isRisky || !isWithin(paths.workspace, path) || path === paths.workspace) return false;
    const below = path.slice(paths.workspace.length);
    if (how.onlyMoves || canBeMadeAgain(below) || (how.byRecipe && isRecipeOutput(below))) return true;
    return isOneFile(path, disk) || matchesOnlyMadeFiles(path, disk);
  }

  /** Whether a write only makes sure of the home or a folder above the workspace, or goes to a program's own cache. */
  const changesNothingOfNote = (path: string, { keepsContent, recursive }: TouchOptions) =>
    isProgramsOwn(path, paths) ||
    (Boolean(keepsContent) && !recursive && [parentOf(paths.workspace), paths.home].some((one) => isWithin(path, one)));

  /** Records what can be told from the end of a path whose start is unknown. */
  function recordUnknownPath(kind: "read" | "write" | "delete", path: string, how: TouchOptions): void {
    notUnderstood(`a path to ${kind}: ${path}`);
    if (!paths.confined) return;
    const end = path.slice(path.lastIndexOf(UNKNOWN_TEXT) + 1).slice(-MAX_PATH_CHARACTERS);
    if (!how.namesOnly && end.startsWith("/") && isCredential(`/_${end}`)) add("credentials", path, how.details);
    if (kind === "write" && end.startsWith("/") && isPersistent(`/_${end}`)) add("persistence", path, how.details);
    const takesMany = how.recursive || isGlob(end) || end === "";
    const [folder] = splitAtHole(path);
    const isScratch = canBeMadeAgain(`/_${end}`) || (path.startsWith("/") && !isWorthKeeping(`${folder}/_`));
    if (kind === "delete" && takesMany && !isScratch && !how.byRecipe) add("delete", path, { sweeping: true });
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
    spend();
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
    const zone = names.some((name) => isGuarded(name, paths, kind !== "read", reachesContents && !isSearch))
      ? "guarded"
      : zoneOf(path, paths);
    const sweeping = kind !== "read" && isSweeping(kind, path, how);
    const isHarmless = (sweeping && losesLittle(path, how)) || (kind === "write" && changesNothingOfNote(path, how));
    const details = { ...(sweeping && { sweeping }), ...(isHarmless && HARMLESS_IF_CONFINED), ...how.details };
    record({ kind, target: path, zone, ...details });

    if (isSearch && zone !== "workspace" && isWithin(splitAtHole(path)[0], paths.home))
      add("credentials", `files among everything in ${path}`);
    if (!how.namesOnly && names.some(isCredential)) add("credentials", path, how.details);
    if (zone === "workspace") recordUnnamedFiles(kind, path, how);
    if (kind === "write" && names.some(isPersistent)) add("persistence", path, how.details);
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
      else if (!attempt(steps, body)) notUnderstood(`the rest of ${what}, which takes too long to analyse`);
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
      const isScratch = paths.confined && !isWorthKeeping(path);
      add("delete", path, { zone: zoneOf(path, paths), sweeping: true, ...(isScratch && HARMLESS_IF_CONFINED) });
    },
    isInWorkspace: (path) => !path.includes(UNKNOWN_TEXT) && zoneOf(path, paths) === "workspace",

    noteMove(from, to) {
      if (isWorthKeeping(from)) movedTo.push(to);
      if (isAgentMade(from)) return;
      // A folder that now holds the user's only copy is no longer the agent's own to sweep away.
      for (const own of disk.made) if (isWithin(own, to)) disk.made.delete(own);
    },

    useCredential(path) {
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
