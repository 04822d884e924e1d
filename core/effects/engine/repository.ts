// Git keeps a project's whole history in `.git`, so one changed file there can lose all of it.
import { baseName, couldBe, UNKNOWN_SEGMENT } from "./pattern.ts";

/** Files in `.git` that hold no history: locks, drafts of messages, and the local list of ignored files. */
const DISPOSABLE = /\.lock$|^((COMMIT_EDIT|TAG_EDIT|MERGE_|SQUASH_)MSG|FETCH_HEAD|gc\.(log|pid)|info\/exclude)$/;
/** A search through every folder, such as `find`, finds these in `.git`. */
const VITAL_NAMES = ["HEAD", "index", "packed-refs", "pack-0.pack", "pack-0.idx"];

/** A glob reaches a hidden folder only if it begins with the dot. Case is ignored, as it is on macOS. */
const couldBeGitFolder = (segment: string) => segment.startsWith(".") && couldBe(segment.toLowerCase(), ".git");

/** Whether the path, or the glob, names only lock files in `.git`. */
export const isGitLock = (path: string) => path.includes("/.git/") && path.endsWith(".lock");

/** Returns the folder of the repository whose history a change to `path` could damage, if there is one. */
export function repositoryDamagedBy(path: string): string | undefined {
  const segments = path.split("/");
  const gitFolder = segments.findIndex(couldBeGitFolder);
  if (gitFolder >= 0) {
    const isDisposable = DISPOSABLE.test(segments.slice(gitFolder + 1).join("/"));
    return isDisposable ? undefined : segments.slice(0, gitFolder).join("/");
  }
  const search = segments.indexOf("**");
  const sought = baseName(path).replaceAll(UNKNOWN_SEGMENT, "name");
  const findsVitalFile = search >= 0 && VITAL_NAMES.some((name) => couldBe(sought, name));
  return findsVitalFile ? segments.slice(0, search).join("/") : undefined;
}
