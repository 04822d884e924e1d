// A backup is one SQLite file: the store as of one moment, and a table of the home's own files.
import Sqlite from "better-sqlite3";
import { messageOf, SkillguardError } from "../../core/base/errors.ts";
import { openToRead } from "./database.ts";
import { checkPages, withExplainedErrors } from "./health.ts";

export type HomeFile = { path: string; mode: number; content: Buffer };

/** Writes the store and the home's files to a backup file. It only reads the store, so a gateway may be running. */
export function writeBackup(store: string, backup: string, files: HomeFile[]): void {
  const source = openToRead(store);
  try {
    withExplainedErrors(store, () => checkPages(source));
    source.prepare("VACUUM INTO ?").run(backup);
  } finally {
    source.close();
  }
  const db = new Sqlite(backup);
  try {
    db.transaction(() => {
      db.exec("CREATE TABLE home_files (path TEXT PRIMARY KEY, mode INTEGER NOT NULL, content BLOB NOT NULL)");
      const insert = db.prepare("INSERT INTO home_files VALUES (@path, @mode, @content)");
      for (const file of files) insert.run(file);
    })();
  } finally {
    db.close();
  }
}

/** Turns a copy of a backup into a store, and returns the files that it held. */
export function unpackBackup(copy: string, name: string): HomeFile[] {
  const db = new Sqlite(copy);
  try {
    if (db.pragma("integrity_check", { simple: true }) !== "ok") throw new Error("it is damaged");
    const files = db.prepare<[], HomeFile>("SELECT path, mode, content FROM home_files").all();
    db.pragma("secure_delete = ON");
    db.exec("DROP TABLE home_files");
    return files;
  } catch (cause) {
    throw new SkillguardError("invalid", `${name} is not a whole Skillguard backup: ${messageOf(cause)}`, { cause });
  } finally {
    db.close();
  }
}
