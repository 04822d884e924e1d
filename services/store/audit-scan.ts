// The reads behind a search of the audit trail. Each does a bounded amount of work, whatever the trail holds, and none
// needs an index of its own.
import type { Database, Statement } from "better-sqlite3";
import type { AuditEntry } from "../../core/audit/events.ts";
import { setBounded } from "../../core/base/bounded-map.ts";
import type { AuditLog, AuditRow, AuditScan } from "../../core/ports/store.ts";

/** The columns whose index can lead a scan, most selective first. */
const INDEXED = ["task_id", "call_id", "action", "kind"] as const;

/** An id with more rows than this is not searched for clues. All of its rows are candidates. */
const CROWDED = 32;
/** A clue with more texts than this would cost more than it saves. */
const MAX_CLUE_TEXTS = 8;
/** A sender can repeat an id without end. These bound how many rows with one id are looked at, and how many are parsed. */
const MAX_NEIGHBOURS_SEEN = 5000;
const MAX_NEIGHBOURS_READ = 100;

const MAX_STATEMENTS = 32;

export const entryOf = ({ body, hash }: Pick<AuditRow, "body" | "hash">): AuditEntry =>
  Object.assign(JSON.parse(body), { hash });

/** SQL for whether `test` holds for a row of the batch, or for any row that has the same task id or call id. */
function inSomeRelatedRow(test: string): string {
  const byId = (id: string) => `${id} IN (
    SELECT id FROM (SELECT DISTINCT ${id} AS id FROM batch WHERE ${id} IS NOT NULL)
    WHERE EXISTS (SELECT 1 FROM audit WHERE ${id} = id LIMIT 1 OFFSET ${CROWDED})
       OR EXISTS (SELECT 1 FROM audit WHERE ${id} = id AND ${test}))`;
  return `CASE WHEN task_id IS NOT NULL THEN ${byId("task_id")}
               WHEN call_id IS NOT NULL THEN ${byId("call_id")}
               ELSE EXISTS (SELECT 1 FROM audit WHERE seq = batch.seq AND ${test}) END`;
}

/** Builds the query for one batch. Only fixed words go into the SQL, and the scan's values are its parameters. */
function queryFor(scan: AuditScan): { sql: string; parameters: object } {
  const { since, until, newestFirst } = scan;
  const clues = scan.clues.filter((texts) => texts.length <= MAX_CLUE_TEXTS);
  const named = clues.map((texts, clue) => texts.map((text, index) => [`clue${clue}_${index}`, text] as const));
  const tests = [
    ...(since === undefined && until === undefined ? [] : ["at >= @since AND at < @until"]),
    ...named.map((texts) => `(${texts.map(([name]) => `instr(body, @${name})`).join(" OR ")})`),
  ];
  const column = INDEXED.find((key) => scan[key] !== undefined);
  const order = `ORDER BY seq ${newestFirst ? "DESC" : "ASC"}`;
  const sql = `
    WITH batch AS MATERIALIZED (
      SELECT seq, task_id, call_id FROM audit
      WHERE seq > @after AND seq < @before ${column ? `AND ${column} = @${column}` : ""} ${order} LIMIT @limit)
    SELECT seq, CASE WHEN ${tests.map(inSomeRelatedRow).join(" AND ") || "true"} THEN 1 ELSE 0 END FROM batch ${order}`;
  const period = { since: since ?? -Infinity, until: until ?? Infinity };
  return { sql, parameters: { ...scan, ...period, ...Object.fromEntries(named.flat()) } };
}

/** SQL for the rows on one side of a row that share its id. Blocked commands and dry runs stand alone, so it skips them. */
function neighboursQuery(id: "task_id" | "call_id", side: "earlier" | "later"): string {
  const [comparison, order] = side === "earlier" ? ["<", "ORDER BY seq DESC"] : [">", "ORDER BY seq"];
  return `
    SELECT body, hash FROM (
      SELECT * FROM audit WHERE ${id} = ? AND seq ${comparison} ? ${order} LIMIT ${MAX_NEIGHBOURS_SEEN})
    WHERE NOT (kind = 'decision' AND (action IS NULL OR stopped IS 1 OR body ->> 'dry_run' IS 1))
    LIMIT ${MAX_NEIGHBOURS_READ}`;
}

export function createAuditScan(db: Database): Pick<AuditLog, "scan" | "get" | "neighbours"> {
  const statements = new Map<string, Statement>();
  function prepared<Result>(sql: string): Statement<unknown[], Result> {
    const statement = statements.get(sql) ?? db.prepare(sql);
    setBounded(statements, sql, statement, MAX_STATEMENTS);
    return statement as Statement<unknown[], Result>;
  }

  return {
    scan(scan) {
      const { sql, parameters } = queryFor(scan);
      const rows = prepared<[seq: number, isCandidate: number]>(sql).raw().all(parameters);
      return rows.map(([seq, isCandidate]) => ({ seq, isCandidate: isCandidate === 1 }));
    },

    get(seq) {
      const row = prepared<AuditRow>("SELECT body, hash FROM audit WHERE seq = ?").get(seq);
      return row && entryOf(row);
    },

    *neighbours(entry, side) {
      const { task_id, call_id } = entry as { task_id?: string; call_id?: string };
      const query = prepared<AuditRow>(neighboursQuery(call_id === undefined ? "task_id" : "call_id", side));
      for (const row of query.iterate(call_id ?? task_id, entry.seq)) yield entryOf(row);
    },
  };
}
