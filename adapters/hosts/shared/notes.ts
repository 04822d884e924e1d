// Lets one run of a hook leave a fact for a later run, where the host's events do not carry it. No call can reach a note.
// A note is a folder, and each of its entries is a link, because one step makes or removes a link and hooks run side by side.
import { mkdirSync, readdirSync, readlinkSync, rmSync, statSync, symlinkSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../../../core/base/digest.ts";
import { DAY } from "../../../core/base/time.ts";
import { attempt } from "./files.ts";
import { stateFolder } from "./state-folder.ts";

const KEEP_MS = 7 * DAY * 1000;

const notesFolder = () => join(stateFolder(), "hook-notes");

/** A stack of short texts. */
export interface Note {
  add(text: string): void;
  last(): string | undefined;
  /** Removes the last entry, and returns it. No two runs get the same entry. */
  take(): string | undefined;
}

/** Returns the note that these values name. It need not exist yet. */
export function noteOn(...subject: unknown[]): Note {
  const folder = join(notesFolder(), digestOf(subject));
  const newestFirst = () => pathsIn(folder).sort().reverse();
  return {
    add(text) {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      symlinkSync(text, join(folder, `${Date.now()}-${process.hrtime.bigint()}`));
    },
    last: () => attempt(() => readlinkSync(newestFirst()[0] ?? "")),
    take() {
      for (const entry of newestFirst()) {
        const text = attempt(() => takeLink(entry));
        if (text !== undefined) return text;
      }
      return undefined;
    },
  };
}

export function forgetOldNotes(): void {
  for (const note of pathsIn(notesFolder()))
    attempt(() => Date.now() - statSync(note).mtimeMs > KEEP_MS && rmSync(note, { recursive: true }));
}

const pathsIn = (folder: string) => attempt(() => readdirSync(folder))?.map((name) => join(folder, name)) ?? [];

function takeLink(link: string): string {
  const text = readlinkSync(link);
  unlinkSync(link);
  return text;
}
