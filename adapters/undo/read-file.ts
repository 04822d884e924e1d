// Reads one file of a workspace, which other programs may be changing or replacing at that moment.
import { createHash } from "node:crypto";
import { closeSync, constants, fstatSync, openSync, readSync, type Stats } from "node:fs";
import { codeOf } from "../../core/base/errors.ts";
import { MIB } from "../../core/base/sizes.ts";
import type { Location } from "./open-folders.ts";
import type { Access, SkipReason } from "./tree.ts";

/** Takes a piece of a file, and the piece's position in it. The piece is overwritten once this returns. */
export type ChunkSink = (chunk: Buffer, position: number) => void;

/** Without O_NONBLOCK, opening a FIFO that has just taken the file's place would wait for a writer. */
const FILE_ONLY = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK | constants.O_NOCTTY;

/** The errors that concern one entry. Any other, such as a full disk, fails the whole snapshot. */
const SKIP_REASONS: Record<string, SkipReason> = {
  EACCES: "unreadable",
  EPERM: "unreadable",
  ENAMETOOLONG: "too_deep",
  // A mount whose server has gone.
  ENOTCONN: "unreadable",
  ESTALE: "unreadable",
  // Something else has taken the name, or holds a lease on the file.
  ENOENT: "changing",
  ELOOP: "changing",
  ENOTDIR: "changing",
  EINVAL: "changing",
  ENXIO: "changing",
  EAGAIN: "changing",
};

const buffer = Buffer.allocUnsafe(MIB);

/** Says why an entry that gave this error is skipped. Throws the error again if it is not about one entry. */
export function skipReasonFor(error: unknown): SkipReason {
  const reason = SKIP_REASONS[String(codeOf(error))];
  if (!reason) throw error;
  return reason;
}

export const accessOf = ({ mode, uid, gid }: Stats): Access => ({ mode: mode & 0o7777, uid, gid });

/** Sums up a file's status. A program can put mtime back after an edit, but not ctime. */
export const stampOf = ({ ino, size, mtimeMs, ctimeMs }: Stats) => `${ino} ${size} ${mtimeMs} ${ctimeMs}`;

/**
 * Whether any edit after the given time is sure to change the file's stamp. File times move in ticks, and a second edit
 * within one tick leaves them as they were. A tick is at most 10 ms, or 2 s on a file system that keeps no fractions.
 */
export function isSettled({ ctimeMs }: Stats, nowMs: number): boolean {
  return nowMs - ctimeMs > (ctimeMs % 1000 === 0 ? 2050 : 50);
}

/** Passes a range of an open file to `sink`, and returns the SHA-256 of as much of the range as there was. */
export function readRange(fd: number, start: number, size: number, sink?: ChunkSink): string {
  const hash = createHash("sha256");
  for (let position = 0; position < size; ) {
    const count = readSync(fd, buffer, 0, Math.min(buffer.length, size - position), start + position);
    if (count === 0) break;
    hash.update(buffer.subarray(0, count));
    sink?.(buffer.subarray(0, count), position);
    position += count;
  }
  return hash.digest("base64url");
}

/** Reads a file. Returns undefined if it is no longer a regular file of at most `maxBytes`, or changed while it was read. */
export function readSteadily(
  location: Location,
  maxBytes: number,
  sink?: ChunkSink,
): { hash: string; stats: Stats } | undefined {
  const fd = openSync(location, FILE_ONLY);
  try {
    const stats = fstatSync(fd);
    if (!stats.isFile() || stats.size > maxBytes) return undefined;
    const hash = readRange(fd, 0, stats.size, sink);
    return stampOf(fstatSync(fd)) === stampOf(stats) ? { hash, stats } : undefined;
  } finally {
    closeSync(fd);
  }
}
