// A move file is a backup with one more table. That table holds the home's credential files until the file is used.
import Sqlite, { type Database } from "better-sqlite3";
import type { Instant } from "../../core/base/time.ts";

export interface Move {
  id: string;
  made_at: Instant;
  /** The text of each credential file, by principal. It is empty once the file has been used. */
  credentials: Record<string, string>;
  /** The id of the restore that used the file. */
  used_by?: string;
}

function withFile<T>(file: string, work: (db: Database) => T): T {
  const db = new Sqlite(file, { fileMustExist: true });
  try {
    // Deleted credentials must not stay behind in the file's free pages.
    db.pragma("secure_delete = ON");
    return work(db);
  } finally {
    db.close();
  }
}

const readMove = (db: Database): Move => JSON.parse(String(db.prepare("SELECT data FROM home_move").pluck().get()));

/** Turns a backup into a move file. */
export function addMove(backup: string, move: Move): void {
  withFile(backup, (db) => {
    db.exec("CREATE TABLE home_move (data TEXT NOT NULL)");
    db.prepare("INSERT INTO home_move VALUES (?)").run(JSON.stringify(move));
  });
}

/** Takes the move out of a copy of a move file, and returns it. For an ordinary backup, it returns undefined. */
export function extractMove(copy: string): Move | undefined {
  return withFile(copy, (db) => {
    if (!db.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'home_move'").get()) return undefined;
    const move = readMove(db);
    db.exec("DROP TABLE home_move");
    return move;
  });
}

/** Marks a move file as used, and erases its credentials. Returns false if another restore has used the file first. */
export function markUsed(file: string, restoreId: string): boolean {
  return withFile(file, (db) => {
    const mark = db.transaction(() => {
      const move = readMove(db);
      if (move.used_by !== undefined) return move.used_by === restoreId;
      db.prepare("UPDATE home_move SET data = ?").run(JSON.stringify({ ...move, credentials: {}, used_by: restoreId }));
      return true;
    });
    return mark.immediate();
  });
}
