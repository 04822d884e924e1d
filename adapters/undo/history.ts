// The snapshots of one workspace for one host, as they lie on disk:
//
//   about.json        the workspace and the host
//   7-turn.begun      made before anything else. If the snapshot fails, this file stays and holds the reason.
//   7-turn.partial/   the snapshot while it is written
//   7-turn/           the finished snapshot: tree.json, its fingerprint and its packs
import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../core/base/digest.ts";
import { codeOf } from "../../core/base/errors.ts";
import type { Instant } from "../../core/base/time.ts";
import { attempt } from "../hosts/shared/files.ts";
import { stateFolder } from "../hosts/shared/state-folder.ts";
import type { Tree } from "./tree.ts";

export interface History {
  folder: string;
  /** The workspace's real path. */
  workspace: string;
  /** The id in the host's credential. It outlasts a rotation, and is the same in every copy of the file. */
  host: string;
  credential: string;
}

/** What came next, after a snapshot was taken. */
export type Cause = "turn" | "undo";

/** A snapshot that was begun. It may have failed, or may still be being written. */
export interface Attempt {
  number: number;
  cause: Cause;
  at: Instant;
  folder: string;
  isFinished: boolean;
}

export interface Snapshot extends Attempt {
  tree: Tree;
}

/** The number is the version of the format. */
const historiesFolder = () => join(stateFolder(), "snapshots/1");

export const markerOf = ({ folder }: Attempt) => `${folder}.begun`;
export const partialOf = ({ folder }: Attempt) => `${folder}.partial`;
export const treeFileIn = (folder: string) => join(folder, "tree.json");

export const namesIn = (folder: string) => attempt(() => readdirSync(folder)) ?? [];
export const historyFolders = () => namesIn(historiesFolder()).map((name) => join(historiesFolder(), name));

const readAbout = (folder: string) => attempt(() => readFileSync(join(folder, "about.json"), "utf8"));

export function historyFor(about: Omit<History, "folder">): History {
  return { ...about, folder: join(historiesFolder(), sha256(`${about.host}\0${about.workspace}`).slice(0, 32)) };
}

export function allHistories(): History[] {
  return historyFolders().flatMap(
    (folder) => attempt(() => ({ ...JSON.parse(readAbout(folder) ?? ""), folder })) ?? [],
  );
}

/** Writes about.json, unless it is up to date. */
export function describe({ folder, ...about }: History): void {
  const text = JSON.stringify(about);
  if (readAbout(folder) === text) return;
  const draft = join(folder, `about-${randomUUID()}.json`);
  writeFileSync(draft, text, { mode: 0o600, flush: true });
  renameSync(draft, join(folder, "about.json"));
}

/** Lists the attempts in a history's folder, newest first. They are ordered by number, because a clock can step back. */
export function attemptsIn(historyFolder: string): Attempt[] {
  const names = namesIn(historyFolder);
  const attempts = names.flatMap((name): Attempt[] => {
    const [, id, number, cause] = /^((\d+)-(turn|undo))\.begun$/.exec(name) ?? [];
    const marker = id && statSync(join(historyFolder, name), { throwIfNoEntry: false });
    if (!id || !marker) return [];
    const folder = join(historyFolder, id);
    const isFinished = names.includes(id);
    return [{ number: Number(number), cause: cause as Cause, at: marker.mtimeMs / 1000, folder, isFinished }];
  });
  return attempts.sort((a, b) => b.number - a.number || b.at - a.at);
}

/** Records that a snapshot has begun. The marker is an empty file, for which even a full disk usually has room. */
export function begin(history: History, cause: Cause): Attempt {
  mkdirSync(history.folder, { recursive: true, mode: 0o700 });
  const numbers = namesIn(history.folder).map((name) => Number(/^(\d+)-/.exec(name)?.[1] ?? 0));
  for (let number = Math.max(0, ...numbers) + 1; ; number++) {
    const folder = join(history.folder, `${number}-${cause}`);
    const begun = { number, cause, at: Date.now() / 1000, folder, isFinished: false };
    try {
      writeFileSync(markerOf(begun), "", { flag: "wx", mode: 0o600 });
      return begun;
    } catch (error) {
      // Another conversation has just taken this number.
      if (codeOf(error) !== "EEXIST") throw error;
    }
  }
}

/** Returns undefined if the snapshot is unfinished, damaged or gone. */
export function load(begun: Attempt): Snapshot | undefined {
  return attempt(() => ({ ...begun, tree: new Map(JSON.parse(readFileSync(treeFileIn(begun.folder), "utf8"))) }));
}

/** Deletes an attempt. The folder is renamed first, so that no other process takes a half-deleted snapshot for a whole one. */
export function remove(begun: Attempt): void {
  const discarded = `${begun.folder}.discarded`;
  rmSync(markerOf(begun), { force: true });
  // There is no folder if the snapshot failed, or if another process has just removed it.
  attempt(() => renameSync(begun.folder, discarded));
  rmSync(discarded, { recursive: true, force: true });
}
