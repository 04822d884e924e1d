// Reads and writes the agent's files from outside the sandbox. A background job can swap any folder for a link at any
// moment, so each path is opened first, checked afterwards, and from then on used only through its descriptor.
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt } from "../../hosts/shared/files.ts";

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

/** Puts a file in place in one step. `fill` writes it. */
function replaceWith(path: string, mode: number, fill: (draft: string) => void): void {
  inFolderOf(path, (held) => {
    // This is also the name by which git locks a file.
    const draft = fs.openSync(`${held}.lock`, "wx", 0o600);
    try {
      fill(IS_LINUX ? pathOf(draft) : `${held}.lock`);
      fs.fchmodSync(draft, mode & 0o777);
    } finally {
      fs.closeSync(draft);
    }
    fs.renameSync(`${held}.lock`, held);
  });
}

export const writeExact = (path: string, content: Buffer, mode: number) =>
  replaceWith(path, mode, (draft) => fs.writeFileSync(draft, content));

/** Makes a folder, and the folders above it. */
export function makeFolderExact(folder: string): void {
  if (statOf(folder)) return;
  makeFolderExact(dirname(folder));
  inFolderOf(folder, (held) => fs.mkdirSync(held));
}

/** Copies a file, a link, or a folder with all that is in it. */
export function copyExact(from: string, to: string): void {
  const stats = statOf(from);
  if (stats?.isFile()) {
    holding(from, (held) => replaceWith(to, stats.mode, (draft) => fs.copyFileSync(held, draft)));
  } else if (stats?.isSymbolicLink()) {
    const target = inFolderOf(from, (held) => fs.readlinkSync(held));
    inFolderOf(to, (held) => fs.symlinkSync(target, held));
  } else if (stats?.isDirectory()) {
    makeFolderExact(to);
    for (const { name } of entriesOf(from)) copyExact(join(from, name), join(to, name));
  }
}
