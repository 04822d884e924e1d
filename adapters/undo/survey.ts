// Lists a workspace without reading any file, so that one which is over the limits is refused before anything is copied.
import { fstatSync, lstatSync, readdirSync, readlinkSync } from "node:fs";
import { codeOf } from "../../core/base/errors.ts";
import { MIB } from "../../core/base/sizes.ts";
import { exclusionByEntries, HOME_ENTRIES, isDependencyFolder, isHome } from "./exclusions.ts";
import { type Amount, MAX_DEPTH, MAX_FILE_BYTES, MAX_REPOSITORIES, MAX_WORKSPACE } from "./limits.ts";
import type { Location, OpenFolders } from "./open-folders.ts";
import { accessOf, skipReasonFor, stampOf } from "./read-file.ts";
import { childOf, type Entry, type FileEntry, nameOf, type Path, type SkipReason, type Tree } from "./tree.ts";

/** A file that has yet to be read. */
export interface Unread {
  kind: "unread";
  stamp: string;
  size: number;
}

type Sighting = Exclude<Entry, FileEntry> | Unread;

/** Everything in a workspace, each folder directly before all that is in it. */
export type Survey = [Path, Sighting][];

export interface SurveyOptions {
  protectedPaths: Set<Path>;
  /**
   * With this, a workspace over the limits is not refused. What this tree saved is listed anyway, and only the rest counts
   * towards the limits. So an agent that fills the workspace cannot keep undo from the files that were there before.
   */
  familiar?: Tree;
  /** Throws when the time is up. */
  checkTime?(): void;
}

/** Says that the files, or the `.git` folders, have used up their allowance. */
class OverLimit extends Error {}

/** What is left of a limit. */
interface Allowance extends Amount {
  isForRepositories: boolean;
}

const skipped = (reason: SkipReason, stamp?: string): Sighting => ({ kind: "skipped", reason, stamp });

export function survey(folders: OpenFolders, options: SurveyOptions): Survey {
  const { protectedPaths, familiar, checkTime } = options;
  const found: Survey = [];
  let repositories: Allowance = { ...MAX_REPOSITORIES, isForRepositories: true };

  /** Takes one entry from the allowance. Returns false if the entry is to be skipped for want of room. */
  function admit(path: Path, bytes: number, left: Allowance): boolean {
    const isLenient = familiar !== undefined && !left.isForRepositories;
    if (isLenient && (familiar.get(path)?.kind ?? "skipped") !== "skipped") return true;
    if (left.entries < 1 || left.bytes < bytes) {
      if (isLenient) return false;
      const { entries, bytes: most } = MAX_WORKSPACE;
      const limit = left.entries < 1 ? `${entries} files and folders` : `${most / MIB} MiB of files`;
      throw new OverLimit(`it holds more than ${limit}. Start the agent in a smaller folder, such as one project`);
    }
    left.entries--;
    left.bytes -= bytes;
    return true;
  }

  function look(path: Path, location: Location, depth: number, left: Allowance): Sighting | undefined {
    const stats = lstatSync(location);
    const isLarge = stats.isFile() && stats.size > MAX_FILE_BYTES && !left.isForRepositories;
    if (!admit(path, stats.isFile() && !isLarge ? stats.size : 0, left)) return skipped("over_limit");
    if (isLarge) return skipped("large_file", stampOf(stats));
    if (stats.isFile()) return { kind: "unread", stamp: stampOf(stats), size: stats.size };
    if (stats.isSymbolicLink()) return { kind: "link", target: readlinkSync(location, "latin1") };
    if (!stats.isDirectory()) return skipped("special");
    if (depth > MAX_DEPTH) return skipped("too_deep");
    // In a repository, `node_modules` may be part of a branch's name.
    if (left.isForRepositories) return enter(path, depth, left);
    if (isDependencyFolder(nameOf(path))) return skipped("dependencies");
    return nameOf(path) === ".git" ? enterRepository(path, depth) : enter(path, depth, left);
  }

  /** Lists a folder and all that is in it. Returns a sighting only if the folder is skipped. */
  function enter(path: Path, depth: number, left: Allowance): Sighting | undefined {
    const folder = folders.open(path);
    const names = readdirSync(folder.at("."), "latin1").sort();
    const exclusion = path === "" ? undefined : exclusionByEntries(nameOf(path), names);
    if (exclusion) return skipped(exclusion);
    found.push([path, { kind: "folder", ...accessOf(fstatSync(folder.fd)) }]);

    const ours = isHome(names) ? HOME_ENTRIES : [];
    for (const name of names) {
      checkTime?.();
      const child = childOf(path, name);
      const isProtected = protectedPaths.has(child) || ours.includes(name);
      const seen = isProtected ? skipped("protected") : tryToLook(child, folder.at(name), depth + 1, left);
      if (seen) found.push([child, seen]);
    }
    return undefined;
  }

  /** Part of a repository is of no use, so one that does not fit is skipped whole. */
  function enterRepository(path: Path, depth: number): Sighting | undefined {
    const [count, before] = [found.length, { ...repositories }];
    try {
      return enter(path, depth, repositories);
    } catch (error) {
      if (!(error instanceof OverLimit)) throw error;
      found.length = count;
      repositories = before;
      return skipped("large_repository");
    }
  }

  function tryToLook(path: Path, location: Location, depth: number, left: Allowance): Sighting | undefined {
    try {
      return look(path, location, depth, left);
    } catch (error) {
      return codeOf(error) === "ENOENT" ? undefined : skipped(skipReasonFor(error));
    }
  }

  enter("", 0, { ...MAX_WORKSPACE, isForRepositories: false });
  return found;
}
