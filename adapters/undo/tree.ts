// What a snapshot knows of a workspace.
import { isUtf8 } from "node:buffer";

/**
 * A path from the workspace down, or "" for the workspace itself. Each character stands for one byte, as in Latin-1,
 * because a file's name need not be valid UTF-8.
 */
export type Path = string;

/** Where a file's bytes are kept, and their SHA-256. */
export interface Content {
  hash: string;
  size: number;
  pack: string;
  offset: number;
}

export interface Access {
  mode: number;
  uid: number;
  gid: number;
}

export interface FileEntry extends Access {
  kind: "file";
  content: Content;
  /** While the file has this stamp, it need not be read again. Absent if the file was too new for that to be sure. */
  stamp?: string;
}

export type SavedEntry = FileEntry | ({ kind: "folder" } & Access) | { kind: "link"; target: string };

export type SkipReason =
  | "protected"
  | "dependencies"
  | "large_file"
  | "large_repository"
  | "over_limit"
  | "too_deep"
  | "special"
  | "unreadable"
  | "changing";

/** Something that was there but was not saved. Nothing is known of what is under it. */
export interface SkippedEntry {
  kind: "skipped";
  reason: SkipReason;
  /** Shows whether a skipped file has changed. */
  stamp?: string;
}

export type Entry = SavedEntry | SkippedEntry;
export type Tree = Map<Path, Entry>;

export const bytesOf = (path: string) => Buffer.from(path, "latin1");
export const pathFrom = (text: string): Path => Buffer.from(text).toString("latin1");

export const childOf = (folder: Path, name: string): Path => (folder === "" ? name : `${folder}/${name}`);
export const parentOf = (path: Path): Path => path.slice(0, Math.max(0, path.lastIndexOf("/")));
export const nameOf = (path: Path) => path.slice(path.lastIndexOf("/") + 1);

/** Lists the folders above a path, nearest first. The last is the workspace. */
export const foldersAbove = (path: Path): Path[] =>
  path === "" ? [] : [parentOf(path), ...foldersAbove(parentOf(path))];

/** Returns a path as text. In a name that is not UTF-8, each byte outside ASCII is written as `\xNN`. */
export function textOf(path: Path): string {
  const escaped = (name: string) => name.replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
  const names = path.split("/").map((name) => (isUtf8(bytesOf(name)) ? bytesOf(name).toString() : escaped(name)));
  return names.join("/") || ".";
}

/** Whether undo would make no difference between two entries. Times and owners are not compared. */
export function isSame(a: Entry | undefined, b: Entry | undefined): boolean {
  if (a === b || !a || !b) return a === b;
  switch (a.kind) {
    case "file":
      return b.kind === "file" && a.mode === b.mode && a.content.hash === b.content.hash;
    case "folder":
      return b.kind === "folder" && a.mode === b.mode;
    case "link":
      return b.kind === "link" && a.target === b.target;
    case "skipped":
      return b.kind === "skipped" && a.reason === b.reason && a.stamp === b.stamp;
  }
}
