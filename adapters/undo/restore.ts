// Reverses changes in a workspace. It never writes into an existing file, which could be a hard link to one elsewhere:
// each file is made under a spare name, and then renamed into place.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { codeOf, messageOf } from "../../core/base/errors.ts";
import { attempt } from "../hosts/shared/files.ts";
import type { Change } from "./compare.ts";
import type { Location, OpenFolder, OpenFolders } from "./open-folders.ts";
import { type CopyReader, writeAt } from "./packs.ts";
import { readSteadily } from "./read-file.ts";
import { type Access, bytesOf, type FileEntry, nameOf, type Path, parentOf, type SavedEntry } from "./tree.ts";

/** The saved copies of what is to come back, and of what is to be replaced. */
export type Copies = Record<"before" | "now", CopyReader>;

const CHANGED_MEANWHILE = "it changed while undo ran";

const FAILURES: Record<string, string> = {
  EACCES: "permission was denied",
  EPERM: "permission was denied",
  EROFS: "its disk is read-only",
  ENOSPC: "its disk is full",
  EDQUOT: "its disk is full",
  EBUSY: "something is mounted on it",
  ...Object.fromEntries(
    ["ENOENT", "EEXIST", "ENOTEMPTY", "ENOTDIR", "EISDIR", "ELOOP", "EINVAL"].map((code) => [code, CHANGED_MEANWHILE]),
  ),
};

/** Reverses the changes, which list each folder before its entries. Returns why, for each path that it had to leave. */
export function restore(folders: OpenFolders, changes: Change<SavedEntry>[], copies: Copies): Map<Path, string> {
  const failures = new Map<Path, string>();
  /** Folders get their modes last, because a read-only folder could not be filled. */
  const folderModes = new Map<Path, number>();

  function tryTo(path: Path, work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!failures.has(path)) failures.set(path, FAILURES[String(codeOf(error))] ?? messageOf(error));
    }
  }

  /** Opens the folder that holds a path, and makes it writable for now if it is not. */
  function holderOf(path: Path): OpenFolder {
    const folder = folders.open(parentOf(path));
    const mode = fs.fstatSync(folder.fd).mode & 0o7777;
    if ((mode & 0o700) !== 0o700) {
      fs.fchmodSync(folder.fd, mode | 0o700);
      if (!folderModes.has(parentOf(path))) folderModes.set(parentOf(path), mode);
    }
    return folder;
  }

  function remove(path: Path, now: SavedEntry): void {
    const location = holderOf(path).at(nameOf(path));
    if (now.kind === "folder") {
      // This fails unless the folder is empty, so it cannot take anything that is not saved.
      fs.rmdirSync(location);
      folderModes.delete(path);
    } else {
      checkSaved(location, now, copies.now);
      fs.unlinkSync(location);
    }
  }

  function putBack(path: Path, before: SavedEntry, now: SavedEntry | undefined): void {
    if (before.kind === "folder") {
      if (!now) {
        fs.mkdirSync(holderOf(path).at(nameOf(path)), 0o700);
        giveToOwner(folders.open(path).fd, before);
      }
      folderModes.set(path, before.mode);
      return;
    }
    const folder = holderOf(path);
    const [location, spare] = [folder.at(nameOf(path)), folder.at(`.skillguard-undo-${randomUUID()}`)];
    try {
      if (before.kind === "link") fs.symlinkSync(bytesOf(before.target), spare);
      else writeFile(spare, before, copies.before);
      checkSaved(location, now, copies.now);
      fs.renameSync(spare, location);
    } catch (error) {
      attempt(() => fs.unlinkSync(spare));
      throw error;
    }
  }

  // All removals come first, for a disk on which "readme" and "README" are one name.
  for (const change of changes.toReversed()) {
    const { path, now } = change;
    if (now && mustGoFirst(change)) tryTo(path, () => remove(path, now));
  }
  for (const change of changes) {
    const { path, before, now } = change;
    if (before) tryTo(path, () => putBack(path, before, mustGoFirst(change) ? undefined : now));
  }
  for (const [path, mode] of [...folderModes].sort(([a], [b]) => b.length - a.length))
    tryTo(path, () => fs.fchmodSync(folders.open(path).fd, mode));
  return failures;
}

/** A rename replaces a file or a link in one step, but it cannot swap one for a folder. */
const mustGoFirst = ({ before, now }: Change) => !before || (before.kind === "folder") !== (now?.kind === "folder");

/** Throws unless what is at a location is just what was saved of it, and the saved copy can be read. */
function checkSaved(location: Location, saved: SavedEntry | undefined, readCopy: CopyReader): void {
  if (saved?.kind === "file") readCopy(saved.content);
  if (!matches(location, saved)) throw new Error(CHANGED_MEANWHILE);
}

function matches(location: Location, saved: SavedEntry | undefined): boolean {
  if (saved?.kind === "file") return readSteadily(location, saved.content.size)?.hash === saved.content.hash;
  if (saved?.kind === "link") return fs.readlinkSync(location, "latin1") === saved.target;
  return fs.lstatSync(location, { throwIfNoEntry: false }) === undefined;
}

/** The file's time is the present, and not the saved one, so that build tools see that it has changed. */
function writeFile(location: Location, file: FileEntry, readCopy: CopyReader): void {
  const fd = fs.openSync(location, "wx", 0o600);
  try {
    readCopy(file.content, (chunk, position) => writeAt(fd, chunk, position));
    // Under another owner, a set-user-id program would run with rights that it never had.
    fs.fchmodSync(fd, giveToOwner(fd, file) ? file.mode : file.mode & ~0o6000);
  } finally {
    fs.closeSync(fd);
  }
}

/** Returns false if this user may not give an entry to its earlier owner and group. */
function giveToOwner(fd: number, { uid, gid }: Access): boolean {
  try {
    fs.fchownSync(fd, uid, gid);
    return true;
  } catch {
    return false;
  }
}
