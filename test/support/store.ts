import Sqlite from "better-sqlite3";

/** Opens a home's store beside its gateway, as somebody with the home's files can. */
export function withStore(home, work) {
  const db = new Sqlite(home.paths.store);
  try {
    return work(db);
  } finally {
    db.close();
  }
}

/** Makes every write to a home's store fail, until the function that is returned is called. It needs no root. */
export function refuseStoreWrites(home) {
  const tables = withStore(home, (db) =>
    db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'").pluck().all(),
  );
  const forEachTrigger = (sql) =>
    withStore(home, (db) => {
      const statements = tables.flatMap((table) => ["INSERT", "UPDATE", "DELETE"].map((verb) => sql(table, verb)));
      db.exec(`BEGIN IMMEDIATE; ${statements.join(";")}; COMMIT`);
    });
  forEachTrigger(
    (table, verb) =>
      `CREATE TRIGGER no_${verb}_${table} BEFORE ${verb} ON ${table} BEGIN SELECT RAISE(FAIL, 'database or disk is full'); END`,
  );
  return () => forEachTrigger((table, verb) => `DROP TRIGGER no_${verb}_${table}`);
}
