import type { Database } from "better-sqlite3";
import type { ExpiringTable, Table } from "../../core/ports/store.ts";

/** Prepares a query whose one column is a JSON document. */
export function documents<Value>(db: Database, sql: string) {
  const statement = db.prepare<unknown[], string>(sql).pluck();
  return {
    one(...parameters: unknown[]): Value | undefined {
      const data = statement.get(...parameters);
      return data === undefined ? undefined : JSON.parse(data);
    },
    all: (...parameters: unknown[]): Value[] => statement.all(...parameters).map((data) => JSON.parse(data)),
  };
}

export function table<Value>(db: Database, name: string): Table<Value> {
  const byKey = documents<Value>(db, `SELECT data FROM ${name} WHERE key = ?`);
  const every = db.prepare<[], { key: string; data: string }>(`SELECT key, data FROM ${name} ORDER BY rowid`);
  const upsert = db.prepare(`INSERT INTO ${name} VALUES (?, ?) ON CONFLICT DO UPDATE SET data = excluded.data`);
  const remove = db.prepare(`DELETE FROM ${name} WHERE key = ?`);
  return {
    get: byKey.one,
    put: (key, value) => void upsert.run(key, JSON.stringify(value)),
    delete: (key) => void remove.run(key),
    all: () => new Map(every.all().map(({ key, data }) => [key, JSON.parse(data)])),
  };
}

/** It walks the whole table a step at a time, which spares every write an index. */
export function expiringRows(db: Database, name: string, time: string, isDone = "true"): ExpiringTable {
  const step = `SELECT max(rowid) FROM (SELECT rowid FROM ${name} WHERE rowid > ? ORDER BY rowid LIMIT ?)`;
  const endOfStep = db.prepare<[number, number], number | null>(step).pluck();
  const forget = db.prepare(`DELETE FROM ${name} WHERE rowid > ? AND rowid <= ? AND ${time} < ? AND ${isDone}`);
  const redate = db.prepare(`UPDATE ${name} SET ${time} = ${time} + ? WHERE ${time} >= ?`);
  return {
    forgetBefore(before, after, limit) {
      const end = endOfStep.get(after, limit) ?? undefined;
      if (end !== undefined) forget.run(after, end, before);
      return end;
    },
    redate: (since, by) => void redate.run(by, since),
  };
}
