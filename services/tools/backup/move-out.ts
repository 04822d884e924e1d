// The old machine's half of a planned move. The home is retired before its move file exists, so that no crash can
// leave both a home that starts and a file that keeps its credentials.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { findRollback } from "../../../core/audit/rollback.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import { acquireHome } from "../../app/home-lock.ts";
import type { Home } from "../../home/layout.ts";
import { hasUnsavedMarks, markedPosition } from "../../home/marks.ts";
import { describeStage, readMoveRecord, type Stage, writeMoveRecord } from "../../home/move-record.ts";
import { openStore } from "../../store/index.ts";
import { checkHasStore, checkIsNew, draftOfBackup, type Written, writeBackupFile } from "./write.ts";

/** Retires a home, and writes it to a move file with its credentials. If the file cannot be written, the home stays. */
export function moveOut(home: Home, path: string): Written {
  checkHasStore(home);
  const release = acquireHome(home, "Stop it first, so that nothing changes after the move file is written");
  try {
    return retireAndWrite(home, resolve(path));
  } finally {
    release();
  }
}

function retireAndWrite(home: Home, file: string): Written {
  const record = readMoveRecord(home);
  const retire = (move: Stage) =>
    writeMoveRecord(home, { current: { ...move, stage: "left" }, finished: [...record.finished, move.id] });

  const earlier = record.current;
  if (earlier) {
    if (earlier.stage !== "leaving") throw new SkillguardError("invalid", describeStage(home, earlier));
    // The interrupted run may have written its file already. A home has only one move file.
    if (existsSync(earlier.file)) {
      retire(earlier);
      return { file: earlier.file, skipped: [] };
    }
    rmSync(draftOfBackup(earlier.file, earlier.id), { force: true });
  }
  checkIsNew(file);
  const credentials = readCredentials(home);

  const leaving: Stage = { stage: "leaving", id: randomUUID(), at: Date.now() / 1000, file };
  writeMoveRecord(home, { ...record, current: leaving });
  try {
    const written = writeBackupFile(home, file, { id: leaving.id, made_at: leaving.at, credentials });
    retire(leaving);
    return written;
  } catch (error) {
    if (!existsSync(file)) writeMoveRecord(home, record);
    throw error;
  }
}

/** Reads the home's credential files. Throws if the store lacks a change, because the move would undo that change. */
function readCredentials(home: Home): Record<string, string> {
  const store = openStore(home.store);
  try {
    if (hasUnsavedMarks(home) || findRollback(store.position(), markedPosition(home))) {
      const advice = "Start the gateway, check skillguard status, stop the gateway, and then move the home";
      throw new SkillguardError("invalid", `the store lacks its last changes, which may include a revoke. ${advice}`);
    }
    const held = [...store.verifiers.all().keys()].filter((id) => existsSync(home.credential(id)));
    return Object.fromEntries(held.map((id) => [id, readFileSync(home.credential(id), "utf8")]));
  } finally {
    store.close();
  }
}
