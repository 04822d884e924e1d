// Decides what undo does with a `.git` folder. A repository that is still there is never changed: its commits may have
// been pushed, and git has its own ways back. One that was made, deleted or wiped is treated like any other folder.
import { isSame, nameOf, type Path, type Tree } from "./tree.ts";

const OBJECT = /^objects\/([0-9a-f]{2}\/[0-9a-f]+|pack\/[^/]+\.pack)$/;
const BRANCH = /^(HEAD$|refs\/heads\/|reftable\/)/;

/** Returns the entries of each outermost `.git` folder, by their paths inside it. */
export function repositoriesIn(tree: Tree): Map<Path, Tree> {
  const repositories = new Map<Path, Tree>();
  let current: { prefix: string; entries: Tree } | undefined;
  // A tree lists all that is in a folder directly after the folder.
  for (const [path, entry] of tree) {
    if (current && path.startsWith(current.prefix)) {
      current.entries.set(path.slice(current.prefix.length), entry);
    } else if (entry.kind === "folder" && nameOf(path) === ".git") {
      current = { prefix: `${path}/`, entries: new Map() };
      repositories.set(path, current.entries);
    }
  }
  return repositories;
}

/** These are the entries that git itself looks for. In the sandbox, `rm -rf .git` leaves only the config and the hooks. */
const isRepository = (entries: Tree) => ["HEAD", "objects", "refs"].every((name) => entries.has(name));

const objectsIn = (entries: Tree) => [...entries.keys()].filter((path) => OBJECT.test(path));

/** Whether the later folder is still the earlier repository, and not its remains or a new one from `git init`. */
export function hasSurvived(earlier: Tree, later: Tree): boolean {
  if (!isRepository(earlier) || !isRepository(later)) return false;
  const objects = objectsIn(earlier);
  if (objects.length === 0 || objects.some((path) => later.has(path))) return true;
  // `git gc` moves every object into a new pack.
  return objectsIn(later).some((path) => path.endsWith(".pack"));
}

/** Whether a branch was made, moved or checked out. Commands that only look, such as `git status`, also write files. */
export function haveBranchesMoved(earlier: Tree, later: Tree): boolean {
  const paths = [...earlier.keys(), ...later.keys()].filter((path) => BRANCH.test(path));
  return paths.some((path) => !isSame(earlier.get(path), later.get(path)));
}
