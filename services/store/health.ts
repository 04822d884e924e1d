// What can be wrong with the store's file, and how to say so to an owner.
import { existsSync, statfsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import Sqlite, { type Database } from "better-sqlite3";
import { codeOf, messageOf, SkillguardError } from "../../core/base/errors.ts";
import { MIB } from "../../core/base/sizes.ts";

export const RESTORE_ADVICE =
  "Restore a backup with: skillguard restore FILE --force. With no backup, see docs/disk-faults.md";

/** With less room than this, the broker and the store are both about to fail. */
const LEAST_ROOM = MIB;
/** In a store that is larger than this, the check at start leaves out the history, so that a relock does not wait for it. */
const CHECK_WHOLE_UP_TO = 32 * MIB;
const HISTORY_TABLES = ["audit", "messages", "tasks"];

/** Puts an error of SQLite's in an owner's words, with the way out. */
export function explainFailure(error: unknown, file: string): string {
  const [, kind] = /^SQLITE_([A-Z]+)/.exec(String(codeOf(error))) ?? [];
  const said = messageOf(error);
  switch (kind) {
    case "FULL":
      return diskIsFull(file);
    case "CORRUPT":
    case "NOTADB":
      return `${file} is damaged (${said}). ${RESTORE_ADVICE}`;
    case "READONLY":
    case "CANTOPEN":
      return `${file} cannot be written (${said}). Check its owner and mode, and that its disk is not mounted read-only`;
    case "IOERR":
      return `${file} cannot be written (${said}). Its disk is full, over a quota or failing`;
    case "BUSY":
      return `another program has locked ${file}. Close that program`;
    default:
      return `${file}: ${said}`;
  }
}

/** Runs `work`, and throws any error of SQLite's in an owner's words. */
export function explained<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    if (!(cause instanceof Sqlite.SqliteError)) throw cause;
    throw new SkillguardError("unavailable", explainFailure(cause, file), { cause });
  }
}

const diskIsFull = (file: string) => `the disk that holds ${dirname(file)} is full. Free some space`;

/** Finds a fault that no write has shown yet: SQLite writes on into a deleted file, and reuses room in its own files. */
export function hiddenFault(file: string): string | undefined {
  if (!existsSync(file))
    return `${file} has been deleted, so nothing since is kept. Stop the gateway. ${RESTORE_ADVICE}`;
  const { bavail, bfree, blocks, bsize } = statfsSync(dirname(file));
  const free = process.getuid?.() === 0 ? bfree : bavail;
  // Some network file systems report no sizes at all.
  return blocks > 0 && free * bsize < LEAST_ROOM ? diskIsFull(file) : undefined;
}

/** Reads every page of the store, or of one table, and throws SQLite's error for a damaged file if one is amiss. */
export function checkPages(db: Database, table?: string): void {
  const verdict = String(db.pragma(table ? `quick_check("${table}")` : "quick_check(1)", { simple: true }));
  if (verdict !== "ok") throw new Sqlite.SqliteError(verdict.split("\n").at(-1) ?? verdict, "SQLITE_CORRUPT");
}

/** Checks as much of the store as can be read quickly. */
export function checkAtStart(db: Database): void {
  const tables = db.prepare<[], string>("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
  if (statSync(db.name).size <= CHECK_WHOLE_UP_TO) checkPages(db);
  else for (const table of tables) if (!HISTORY_TABLES.includes(table)) checkPages(db, table);
}
