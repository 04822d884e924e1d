import Sqlite from "better-sqlite3";
import { codeOf } from "../../core/base/errors.ts";

/**
 * Locks a home against a second gateway. Returns a function that unlocks it, or undefined if another gateway has the
 * lock.
 * Node has no file locks of its own. SQLite's are the kernel's, so they end with the process, however it ends.
 */
export function lockHome(file: string): (() => void) | undefined {
  const db = new Sqlite(file, { timeout: 0 });
  try {
    db.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return () => void db.close();
  } catch (error) {
    db.close();
    if (codeOf(error) === "SQLITE_BUSY") return undefined;
    throw error;
  }
}
