// Reads and writes the agent's files from outside the sandbox. A background job can swap any folder for a link at any
// moment, so each path is opened first, checked afterwards, and from then on used only through its descriptor.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { ancestorsOf, attempt } from "../../hosts/shared/files.ts";

export const IS_LINUX = process.platform === "linux";

/** Opens a place without opening its content. Node has no name for this flag. */
const O_PATH = 0o10000000;
const { O_NOFOLLOW, O_NONBLOCK } = fs.constants;

/** Describes what is at a path, without following a link there. */
export const statOf = (path: string) => attempt(() => fs.lstatSync(path, { throwIfNoEntry: false }));

export const entriesOf = (folder: string) => attempt(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];

/** Returns a path that leads to an open file, also in a child process. */
const pathOf = (descriptor: number) => `/proc/${process.pid}/fd/${descriptor}`;

/** Opens a path that has no link in it, and throws if it has one. */
export function openExact(path: string): number {
  const descriptor = fs.openSync(path, O_NOFOLLOW | (IS_LINUX ? O_PATH : O_NONBLOCK));
  const opened = IS_LINUX ? fs.readlinkSync(pathOf(descriptor)) : fs.realpathSync.native(path);
  if (opened === path && !fs.fstatSync(descriptor).isSymbolicLink()) return descriptor;
  fs.closeSync(descriptor);
  throw new Error(`${path} was replaced while the sandbox was being built. Run the command again.`);
}

/** Runs `work` with a path that keeps leading to what is at `path` now. macOS has no such path, and only checks. */
export function holding<T>(path: string, work: (held: string) => T): T {
  const descriptor = openExact(path);
  try {
    return work(IS_LINUX ? pathOf(descriptor) : path);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Runs `work` with a path whose folder cannot be swapped. Its last name still can be, so `work` must follow no link. */
export const inFolderOf = <T>(path: string, work: (held: string) => T): T =>
  holding(dirname(path), (folder) => work(join(folder, basename(path))));

const MAX_READ_BYTES = 16 * 1024 * 1024;

/** Returns the content of a regular file, or undefined if it is anything else, or is huge or unreadable. */
export const readExact = (path: string): Buffer | undefined =>
  attempt(() =>
    holding(path, (held) => {
      const stats = fs.statSync(held);
      return stats.isFile() && stats.size <= MAX_READ_BYTES ? fs.readFileSync(held) : undefined;
    }),
  );

/**
 * Changes a file's content in place. To rename a new file over it would remove the mounts that keep running jobs from it.
 */
export const overwriteExact = (path: string, content: string | Buffer) =>
  holding(path, (held) => {
    if (!fs.statSync(held).isFile()) throw new Error(`${path} is not a regular file`);
    fs.writeFileSync(held, content);
  });

/** Makes a folder, and the folders above it. */
export function makeFolderExact(folder: string, mode?: number): void {
  if (statOf(folder)) return;
  makeFolderExact(dirname(folder));
  inFolderOf(folder, (held) => fs.mkdirSync(held, { mode }));
}

/** Copies a regular file, with its mode and time, to a path where nothing is. */
function copyFile(from: string, to: string): void {
  const copy = fs.openSync(to, "wx", 0o600);
  try {
    holding(from, (held) => {
      const stats = fs.statSync(held);
      if (!stats.isFile()) throw new Error(`${from} is not a regular file`);
      fs.copyFileSync(held, IS_LINUX ? pathOf(copy) : to, fs.constants.COPYFILE_FICLONE);
      fs.fchmodSync(copy, stats.mode & 0o777);
      fs.futimesSync(copy, stats.atime, stats.mtime);
    });
  } finally {
    fs.closeSync(copy);
  }
}

/** Copies a file or a link over whatever is at `to`, in one step. For a folder, it makes an empty one. */
export function copyEntry(from: string, to: string): void {
  const stats = statOf(from);
  if (stats?.isDirectory()) makeFolderExact(to, (stats.mode & 0o777) | 0o700);
  if (!stats?.isFile() && !stats?.isSymbolicLink()) return;
  holding(dirname(to), (folder) => {
    const draft = join(folder, `.${randomUUID()}`);
    try {
      if (stats.isFile()) copyFile(from, draft);
      else
        fs.symlinkSync(
          inFolderOf(from, (held) => fs.readlinkSync(held)),
          draft,
        );
      fs.renameSync(draft, join(folder, basename(to)));
    } finally {
      attempt(() => fs.unlinkSync(draft));
    }
  });
}

/** Returns the first link that is met on the way to a path, which may be the path itself. */
export const firstLinkOn = (path: string) => ancestorsOf(path).findLast((step) => statOf(step)?.isSymbolicLink());
