// Follows the files that tell git where a repository's own folder is.
import { basename, dirname, join, resolve } from "node:path";
import { isWithin } from "../../../../core/effects/engine/pattern.ts";
import { ancestorsOf, realPath } from "../../../hosts/shared/files.ts";
import { readExact, statOf } from "../exact-paths.ts";

/** Returns the path in a `.git`, `gitdir` or `commondir` file. */
function pointedAt(file: string): string | undefined {
  const text = readExact(file)?.toString();
  const target = text?.replace(/^gitdir: /, "").replace(/[\r\n]+$/, "");
  // After a link, `..` would lead git somewhere other than the path seems to say.
  const climbsLate = target
    ?.replace(/^(\.\.\/)*(\.\.$)?/, "")
    .split("/")
    .includes("..");
  return target === undefined || climbsLate ? undefined : resolve(dirname(file), target);
}

/** Returns the work tree that holds a path, and the folder in which git keeps its index. */
export function workTreeOf(path: string): { root: string; gitFolder: string } | undefined {
  const root = ancestorsOf(path).find((folder) => statOf(join(folder, ".git")));
  return root === undefined ? undefined : { root, gitFolder: pointedAt(join(root, ".git")) ?? join(root, ".git") };
}

/** Whether a `.git` or `commondir` file leads to one of the folders whose config and hooks are checked. */
export function isSoundPointer(file: string, gitFolders: string[]): boolean {
  const target = pointedAt(file);
  if (target === undefined || !gitFolders.includes(target) || realPath(target) !== target) return false;
  return basename(file) === ".git" || dirname(dirname(file)) === join(target, "worktrees");
}

/** Returns the folder that holds the history of a linked work tree or a submodule, if that folder names it in turn. */
function confirmedOwner(root: string, gitFolder: string): string | undefined {
  if (pointedAt(join(gitFolder, "gitdir")) === join(root, ".git")) {
    return basename(dirname(gitFolder)) === "worktrees" ? dirname(dirname(gitFolder)) : undefined;
  }
  const config = readExact(join(gitFolder, "config"))?.toString() ?? "";
  const [, workTree] = /^\s*worktree = (.+)$/m.exec(config) ?? [];
  return workTree && resolve(gitFolder, workTree) === root ? gitFolder : undefined;
}

/**
 * Returns what git needs outside a workspace that is a subfolder of a repository, a linked work tree or a submodule.
 * A call can write a `.git` file, so such a file alone opens nothing.
 */
export function repositoryAround(workspace: string, home: string): { workTrees: string[]; gitFolders: string[] } {
  const found = workTreeOf(workspace);
  if (!found || isWithin(found.root, home)) return { workTrees: [], gitFolders: [] };
  const { root, gitFolder } = found;
  const owner = gitFolder === join(root, ".git") ? gitFolder : confirmedOwner(root, gitFolder);
  const isUsable = owner !== undefined && realPath(owner) === owner && statOf(join(owner, "HEAD")) !== undefined;
  return { workTrees: [root], gitFolders: isUsable && !isWithin(workspace, owner) ? [owner] : [] };
}
