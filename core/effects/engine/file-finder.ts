// Finds the secrets or settings files that a recursive read or a glob would reach, by listing folders on the host.
// Each level of folders costs the host one more request, so the search has limits. Past them, nothing is found.
import { isDerived } from "./path-classes.ts";
import { baseName, couldBe, isExact, isGlob, overlap, splitAtHole } from "./pattern.ts";
import type { VirtualFs } from "./virtual-fs.ts";

const MAX_DEPTH = 6;
/** These two limits are for a whole call. The folders that the call itself names are always listed. */
const MAX_FOLDERS = 250;
const MAX_ENTRIES = 5000;

/** Says whether a program opens a file or enters a folder. It is given the whole path. */
export type Visits = (path: string, isFolder: boolean) => boolean;

/** Returns the files of one path class that a program reaches at `path`, which is a folder or a glob. */
export type FindFiles = (
  isSought: (path: string) => boolean,
  path: string,
  options: { recursive: boolean; visits?: Visits },
) => string[];

/** Whether a glob selects the file, or could select something in the folder. */
function globVisits(glob: string, recursive: boolean): Visits {
  const segments = glob.split("/");
  if (segments.includes("**")) return (path, isFolder) => isFolder || couldBe(baseName(glob), baseName(path));
  return (path, isFolder) => {
    // In a shell, `*` does not match a leading dot.
    const isHidden = path.split("/").some((name, at) => name.startsWith(".") && /^[*?]/.test(segments[at] ?? ""));
    const relation = isHidden ? undefined : overlap(glob, path);
    return relation === (isFolder ? "inside" : "same") || (recursive && relation !== undefined);
  };
}

export function createFileFinder(disk: VirtualFs, spend: (steps: number) => void): FindFiles {
  /** The number of entries in each folder that has been listed. */
  const listed = new Map<string, number>();
  let entryCount = 0;

  function list(folder: string, depth: number): string[] {
    const isOverLimit = depth > MAX_DEPTH || listed.size >= MAX_FOLDERS || entryCount >= MAX_ENTRIES;
    if (depth > 0 && isOverLimit && !listed.has(folder)) return [];
    const entries = disk.look(folder, "content")?.entries ?? [];
    entryCount += entries.length - (listed.get(folder) ?? 0);
    listed.set(folder, entries.length);
    spend(entries.length / 20);
    return entries;
  }

  function walk(root: string, visits: Visits, isSought: (path: string) => boolean): string[] {
    const found: string[] = [];
    const pending = [{ folder: root, depth: 0 }];
    for (const { folder, depth } of pending) {
      for (const entry of list(folder, depth)) {
        const [path, isFolder] = [`${folder}/${baseName(entry)}`, entry.endsWith("/")];
        if (!visits(path, isFolder)) continue;
        // A folder with a secret's name counts only at the top. Further down, `token/` usually holds source code.
        const isReadWhole = !isFolder || (depth === 0 && visits(`${path}/file`, false));
        if (isReadWhole && isSought(path)) found.push(path);
        // Dependencies are large, and full of certificates that are no secret.
        else if (isFolder && entry !== ".git/" && !isDerived(entry)) pending.push({ folder: path, depth: depth + 1 });
      }
    }
    return found;
  }

  return (isSought, given, { recursive, visits = () => true }) => {
    if (!isExact(given) || !(recursive || isGlob(given))) return [];
    const path = disk.resolve(given);
    const [root] = splitAtHole(path);
    if (disk.look(root, "place")?.kind !== "folder") return [];
    const selects = isGlob(path) ? globVisits(path, recursive) : () => true;
    return walk(root, (entry, isFolder) => selects(entry, isFolder) && visits(entry, isFolder), isSought);
  };
}
