// Keeps the bytes of files. A pack is the files that one snapshot had to read, end to end, and it never changes afterwards.
// A snapshot's folder has a hard link to each pack that the snapshot needs. So the file system counts the references,
// any snapshot can be deleted at any time, and no process needs a lock.
import { randomUUID } from "node:crypto";
import { closeSync, fsyncSync, ftruncateSync, linkSync, openSync, rmSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../hosts/shared/files.ts";
import { type ChunkSink, readRange } from "./read-file.ts";
import type { Content, Tree } from "./tree.ts";

const MAX_REUSED_PACKS = 16;

export interface ContentStore {
  /** Whether an earlier snapshot's copy can serve this one too. */
  has(content: Content): boolean;
  /** Takes the pieces of a file. Unless `keep` follows, the next file overwrites them. */
  write?: ChunkSink;
  /** Keeps the file that was just written, unless there is a copy of it already. */
  keep(hash: string, size: number): Content;
}

export interface PackWriter extends ContentStore {
  /** Puts the new pack on disk, and drops the packs that the tree does not need. */
  finish(tree: Tree): void;
  close(): void;
}

/** Passes a saved file to `sink`. Throws if the copy is damaged. */
export type CopyReader = (content: Content, sink?: ChunkSink) => void;

/** A store that keeps nothing, for a scan that is only compared. */
export const NO_STORE: ContentStore = { has: () => true, keep: (hash, size) => ({ hash, size, pack: "", offset: 0 }) };

/** Writes all of a chunk. One write may take only a part, as when the disk is about to be full. */
export function writeAt(fd: number, chunk: Buffer, position: number): void {
  for (let done = 0; done < chunk.length; ) done += writeSync(fd, chunk, done, chunk.length - done, position + done);
}

/** Returns each distinct content of a tree, by hash. */
function contentsOf(tree: Tree): Map<string, Content> {
  const contents = new Map<string, Content>();
  for (const entry of tree.values()) if (entry.kind === "file") contents.set(entry.content.hash, entry.content);
  return contents;
}

/**
 * Links an earlier snapshot's packs into a folder, and returns the names of those that it linked. The files of any other
 * pack are read from the workspace again. That frees a pack that is mostly old versions, and merges the smallest packs.
 */
function reusePacks(from: string, to: string, contents: Iterable<Content>): Set<string> {
  const used = new Map<string, number>();
  for (const { pack, size } of contents) used.set(pack, (used.get(pack) ?? 0) + size);
  const largest = [...used].sort(([, a], [, b]) => b - a).slice(0, MAX_REUSED_PACKS);
  // Another process may prune the earlier snapshot meanwhile.
  const linked = largest.filter(([pack, bytes]) =>
    attempt(() => {
      const { size } = statSync(join(from, pack));
      if (size < bytes || size > 2 * bytes) return false;
      linkSync(join(from, pack), join(to, pack));
      return true;
    }),
  );
  return new Set(linked.map(([pack]) => pack));
}

export function createPackWriter(folder: string, earlier: { folder: string; tree: Tree } | undefined): PackWriter {
  const contents = contentsOf(earlier?.tree ?? new Map());
  const packs = earlier ? reusePacks(earlier.folder, folder, contents.values()) : new Set<string>();
  const pack = `${randomUUID().slice(-12)}.pack`;
  const fd = openSync(join(folder, pack), "wx", 0o600);
  packs.add(pack);
  let end = 0;

  return {
    has: (content) => packs.has(content.pack),
    write: (chunk, position) => writeAt(fd, chunk, end + position),
    keep(hash, size) {
      const known = contents.get(hash);
      if (known && packs.has(known.pack)) return known;
      const content = { hash, size, pack, offset: end };
      contents.set(hash, content);
      end += size;
      return content;
    },
    finish(tree) {
      ftruncateSync(fd, end);
      if (end > 0) fsyncSync(fd);
      const needed = packsOf(tree);
      for (const name of packs) if (!needed.has(name)) rmSync(join(folder, name));
    },
    close: () => closeSync(fd),
  };
}

function packsOf(tree: Tree): Set<string> {
  const packs = new Set<string>();
  for (const entry of tree.values()) if (entry.kind === "file") packs.add(entry.content.pack);
  return packs;
}

/** Runs `work` with all of a snapshot's packs open, so that they can still be read if the snapshot is pruned meanwhile. */
export function withPacks<T>({ folder, tree }: { folder: string; tree: Tree }, work: (copies: CopyReader) => T): T {
  const open = new Map([...packsOf(tree)].map((pack) => [pack, attempt(() => openSync(join(folder, pack), "r"))]));
  try {
    return work(({ hash, size, pack, offset }, sink) => {
      const fd = open.get(pack);
      if (fd === undefined || readRange(fd, offset, size, sink) !== hash) throw new Error("its saved copy is damaged");
    });
  } finally {
    for (const fd of open.values()) if (fd !== undefined) closeSync(fd);
  }
}
