// Each mark is the name of an empty file. A name takes no room on a full disk, and a power cut cannot tear it.
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../../core/base/errors.ts";
import type { Log } from "../../core/ports/log.ts";
import type { Marks, UnsavedChange } from "../../core/ports/marks.ts";
import type { StorePosition } from "../../core/ports/store.ts";
import { syncFolder } from "./files.ts";
import type { Home } from "./layout.ts";

const SYNC_AFTER_MS = 1000;

const POSITION = /^revision-(\d+)-row-(\d+)$/;
const positionName = ({ revision, seq }: StorePosition) => `revision-${revision}-row-${seq}`;

const UNSAVED = /^unsaved,(.*),(.*),(.*)$/;
const unsavedName = ({ operation, actor, subject }: UnsavedChange) => `unsaved,${operation},${actor},${subject}`;

function namesLike(pattern: RegExp, home: Home): RegExpExecArray[] {
  const names = existsSync(home.marks) ? readdirSync(home.marks) : [];
  return names.map((name) => pattern.exec(name)).filter((match) => match !== null);
}

/** The furthest position that the home's store is known to have reached. */
export function markedPosition(home: Home): StorePosition | undefined {
  const positions = namesLike(POSITION, home).map(([, revision, seq]) => ({
    revision: Number(revision),
    seq: Number(seq),
  }));
  return positions.sort((a, b) => a.revision - b.revision).at(-1);
}

/** Opens the marks of a home that this process holds. */
export function openMarks(home: Home, log: Log): Marks {
  const pathOf = (name: string) => join(home.marks, name);
  const unsaved = new Map(
    namesLike(UNSAVED, home).map(([name, operation = "", actor = "", subject = ""]) => [
      name,
      { operation, actor, subject },
    ]),
  );
  let position = markedPosition(home);
  let isSyncDue = false;
  let hasComplained = false;

  /** A mark that lags behind the store raises no false alarm, so the folder is synced off the main thread. */
  async function sync(): Promise<void> {
    isSyncDue = false;
    const folder = await open(home.marks, "r");
    await folder.sync().finally(() => folder.close());
  }

  function complain(error: unknown): void {
    const fault = `cannot keep the marks in ${home.marks}, so a loss of the store's last writes may go unnoticed`;
    if (!hasComplained) log.error({ event: "fault", err: error }, `${fault}: ${messageOf(error)}`);
    hasComplained = true;
  }

  function change(work: () => void): void {
    try {
      work();
      hasComplained = false;
      if (!isSyncDue) setTimeout(() => void sync().catch(complain), SYNC_AFTER_MS).unref();
      isSyncDue = true;
    } catch (error) {
      complain(error);
    }
  }

  function create(name: string): void {
    mkdirSync(home.marks, { recursive: true, mode: 0o700 });
    writeFileSync(pathOf(name), "");
  }

  return {
    position: () => position,
    setPosition: (next) =>
      change(() => {
        const old = position && pathOf(positionName(position));
        if (old && existsSync(old)) renameSync(old, pathOf(positionName(next)));
        else create(positionName(next));
        position = next;
      }),

    unsaved: () => [...unsaved.values()],
    addUnsaved(added) {
      const name = unsavedName(added);
      unsaved.set(name, added);
      if (existsSync(pathOf(name))) return;
      change(() => {
        create(name);
        // The owner is about to be told that the change has been made.
        syncFolder(home.marks);
      });
    },
    clearUnsaved() {
      for (const name of unsaved.keys()) change(() => rmSync(pathOf(name), { force: true }));
      unsaved.clear();
    },
  };
}
