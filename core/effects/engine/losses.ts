// Decides whether a write or a deletion could lose the user's work.
import { type HostPaths, isDerived, isPersistent, zoneOf } from "./path-classes.ts";
import { baseName, isExact, isGlob, isWithin, overlap, splitAtHole, UNKNOWN_TEXT } from "./pattern.ts";
import { isGitLock, repositoryDamagedBy } from "./repository.ts";
import { canBeMadeAgain, isOneFile, isRecipeOutput, matchesOnlyMadeFiles } from "./scratch.ts";
import type { TouchOptions } from "./touch-options.ts";
import { FOLDER, type VirtualFs } from "./virtual-fs.ts";

export interface Losses {
  /** Whether a write or a deletion could lose files that it does not name, or a repository's history. */
  isSweeping(kind: "write" | "delete", path: string, how: TouchOptions): boolean;
  /** Whether the deletion of a path with unknown text in it could be sweeping. */
  couldSweep(path: string, how: TouchOptions): boolean;
  /** Whether losing the path loses work. What the agent made, build output and scratch files do not count. */
  isWorthKeeping(path: string): boolean;
  /** Whether a confined call's sweeping change takes nothing that a user who has undo wants to be asked about. */
  losesLittle(path: string, how: TouchOptions): boolean;
  noteMove(from: string, to: string): void;
  noteIfNew(path: string): void;
}

export function createLosses(paths: HostPaths, disk: VirtualFs): Losses {
  /** Where this call has moved files that are worth keeping. */
  const movedTo: string[] = [];
  const holdsMovedFiles = (path: string) => movedTo.some((moved) => overlap(path, moved) !== undefined);
  const isAgentMade = (path: string) => [...disk.made].some((own) => isWithin(own, path));

  function isWorthKeeping(path: string): boolean {
    if (holdsMovedFiles(path)) return true;
    if (isAgentMade(path)) return false;
    if (isWithin(paths.workspace, path)) return !isDerived(path.slice(paths.workspace.length));
    const isWholeFolder = (dir: string) => path === dir || path.startsWith(`${dir}/*`);
    return zoneOf(path, paths) !== "temporary" || paths.temporary.some(isWholeFolder);
  }

  return {
    isWorthKeeping,

    isSweeping(kind, path, how) {
      const takesAll = kind === "write" ? /^\*+(\.\*)?$/.test(baseName(path)) : how.recursive || isGlob(path);
      if (takesAll && !isGitLock(path) && isWorthKeeping(path)) return true;
      const repository = repositoryDamagedBy(path);
      // Writing a hook or git's config is reported as persistence, which is the stricter of the two.
      const losesNothing = kind === "write" && (how.keepsContent || how.content === FOLDER || isPersistent(path));
      return repository !== undefined && !losesNothing && isWorthKeeping(`${repository}/.git`);
    },

    couldSweep(path, how) {
      const end = path.slice(path.lastIndexOf(UNKNOWN_TEXT) + 1);
      const isInScratch = path.startsWith("/") && !isWorthKeeping(`${splitAtHole(path)[0]}/_`);
      const takesMany = Boolean(how.recursive) || isGlob(end) || end === "";
      return takesMany && !isInScratch && !canBeMadeAgain(`/_${end}`) && !how.byRecipe;
    },

    losesLittle(path, how) {
      const isRisky = repositoryDamagedBy(path) !== undefined || holdsMovedFiles(path);
      if (!paths.confined || isRisky) return false;
      // The temporary folder is the conversation's own. Only a wish to empty it is odd enough to ask about.
      if (zoneOf(path, paths) === "temporary") return /\/\*[^/]*\w[^/]*$/.test(path) && !overlap(path, paths.workspace);
      if (!isWithin(paths.workspace, path) || path === paths.workspace) return false;
      const below = path.slice(paths.workspace.length);
      if (how.onlyMoves || how.keepsContent || canBeMadeAgain(below) || (how.byRecipe && isRecipeOutput(below)))
        return true;
      return isOneFile(path, disk) || matchesOnlyMadeFiles(path, disk);
    },

    noteMove(from, to) {
      if (isWorthKeeping(from)) movedTo.push(to);
      if (isAgentMade(from)) return;
      // A folder that now holds the user's only copy is no longer the agent's own to sweep away.
      for (const own of disk.made) if (isWithin(own, to)) disk.made.delete(own);
    },

    noteIfNew(path) {
      const isNamed = isExact(path) && !isGlob(path) && isWithin(paths.workspace, path);
      if (isNamed && disk.look(path, "place")?.kind === "missing") disk.made.add(path);
    },
  };
}
