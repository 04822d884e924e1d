// The new machine's half of a planned move. A move file keeps its leases and credentials only for the first restore, and
// only for a day. After that, something in it may have been revoked, so it is restored like any other backup.
import { randomUUID } from "node:crypto";
import { accessSync, constants, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { SkillguardError } from "../../../core/base/errors.ts";
import { DAY, formatInstant, type Instant, type Seconds } from "../../../core/base/time.ts";
import { parseAs } from "../../../core/input/validate.ts";
import { Id } from "../../../core/protocol/names.ts";
import { syncFolder, writePrivate } from "../../home/files.ts";
import type { Home } from "../../home/layout.ts";
import { type MoveRecord, writeMoveRecord } from "../../home/move-record.ts";
import { type Move, markUsed } from "../../store/move-file.ts";

/** A copy of a move file cannot know that another copy has been used. This limits how long such a copy is a danger. */
const MOVE_WITHIN: Seconds = DAY;

/** Says why a move file cannot keep its leases and credentials in this home, if it cannot. */
export function whyNotMoved(move: Move, { current, finished }: MoveRecord, now: Instant): string | undefined {
  if (move.used_by !== undefined) return "it has been restored before";
  if (current?.id === move.id && current.stage !== "arriving")
    return "it was made from this home, and a copy of it may be running on the new machine";
  if (finished.includes(move.id)) return "this home has already been through that move";
  if (Math.abs(now - move.made_at) <= MOVE_WITHIN) return undefined;
  const times = `it was made at ${formatInstant(move.made_at)}, and this machine's clock says ${formatInstant(now)}`;
  return `a move must end within a day: ${times}. If the clock is wrong, set it and restore the file again with --force`;
}

/** Throws unless the move file can be marked as used. SQLite also writes a journal in the file's folder. */
export function checkCanMark(file: string): void {
  try {
    for (const path of [file, dirname(file)]) accessSync(path, constants.W_OK);
  } catch (cause) {
    const why = `${file} is a move file, and must be marked as used, but it or its folder is read-only for this user`;
    throw new SkillguardError("invalid", `${why}. Move it to a folder that this user can write`, { cause });
  }
}

/** Whether an interrupted restore in this home had done everything but its last step. */
export const hasAllButArrived = (move: Move, { current }: MoveRecord) =>
  current?.stage === "arriving" && current.restore_id === move.used_by;

/**
 * Runs `install`, and adds the credentials. The home cannot start until it is whole and the file is marked as used.
 * After a crash at any step, running the restore again finishes it.
 */
export function moveIn<T>(home: Home, file: string, move: Move, record: MoveRecord, install: () => T): T {
  const restore_id = randomUUID();
  writeMoveRecord(home, { ...record, current: { stage: "arriving", id: move.id, at: move.made_at, file, restore_id } });

  const installed = install();
  mkdirSync(home.creds, { recursive: true, mode: 0o700 });
  for (const [id, text] of Object.entries(move.credentials))
    writePrivate(home.credential(parseAs(Id, id, `a credential in ${file}`)), text);
  for (const folder of [home.data, home.dir]) syncFolder(folder);

  if (!markUsed(file, restore_id))
    throw new SkillguardError("invalid", `another restore has just used ${file}, so ${home.dir} will not start`);
  finishArrival(home, move, record);
  return installed;
}

export function finishArrival(home: Home, move: Move, { finished }: MoveRecord): void {
  writeMoveRecord(home, { finished: [...finished, move.id] });
}
