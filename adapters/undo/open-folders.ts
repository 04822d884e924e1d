// Reaches into a workspace without following links. Snapshots and undo run outside the sandbox, while the agent's
// background jobs may be swapping folders for links.
import { closeSync, constants, openSync, readlinkSync } from "node:fs";
import { bytesOf, nameOf, type Path, parentOf, pathFrom } from "./tree.ts";

/** A path for the functions of `node:fs`. It is a string where that is exact, which is the quicker of the two. */
export type Location = string | Buffer;

/** A folder that is open. It stays open until a folder that is not inside it is asked for. */
export interface OpenFolder {
  fd: number;
  /** Returns the path by which to reach a name in this folder. The name "." is the folder itself. */
  at(name: string): Location;
}

export interface OpenFolders {
  /** Opens a folder of the workspace, one name at a time. Throws if any of the names is a link. */
  open(path: Path): OpenFolder;
  /** Returns the path by which to reach an entry through its open folder. */
  at(path: Path): Location;
}

const FOLDER_ONLY = constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW;

/**
 * Node has no openat(2). On Linux, /proc/self/fd/N leads to the open folder itself, whatever has since taken its name.
 * Elsewhere the whole path is looked up again for each use, so a swap after a folder was opened goes unseen.
 */
const HAS_DESCRIPTOR_PATHS = process.platform === "linux";

const locationOf = (bytes: string): Location => (/[\x80-\xff]/.test(bytes) ? bytesOf(bytes) : bytes);

function openFolder(location: Location): OpenFolder {
  const fd = openSync(location, FOLDER_ONLY);
  const prefix = HAS_DESCRIPTOR_PATHS ? `/proc/self/fd/${fd}` : location.toString("latin1");
  return { fd, at: (name) => locationOf(`${prefix}/${name}`) };
}

/** Runs `work` on the folders of a workspace, given by its real path, and then closes them. */
export function withOpenFolders<T>(workspace: string, work: (folders: OpenFolders) => T): T {
  const root = openFolder(Buffer.from(workspace));
  /** The folder that was last asked for, after each folder above it. */
  const chain = [{ path: "", folder: root }];
  const closeFrom = (depth: number) => {
    for (const { folder } of chain.splice(depth)) closeSync(folder.fd);
  };

  function open(path: Path): OpenFolder {
    const depth = chain.findLastIndex((link) => link.path === path);
    const found = chain[depth];
    if (found) {
      closeFrom(depth + 1);
      return found.folder;
    }
    const folder = openFolder(at(path));
    chain.push({ path, folder });
    return folder;
  }
  const at = (path: Path) => open(parentOf(path)).at(nameOf(path));

  try {
    // O_NOFOLLOW checks only the last name of a path.
    if (HAS_DESCRIPTOR_PATHS && readlinkSync(`/proc/self/fd/${root.fd}`, "latin1") !== pathFrom(workspace))
      throw new Error(`a folder above ${workspace} has been replaced by a link`);
    return work({ open, at });
  } finally {
    closeFrom(0);
  }
}
