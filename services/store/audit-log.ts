import type { Database } from "better-sqlite3";
import { type AuditEntry, type AuditEvent, GENESIS } from "../../core/audit/events.ts";
import { sha256 } from "../../core/base/digest.ts";
import { canonical } from "../../core/base/json.ts";
import type { Instant } from "../../core/base/time.ts";
import type { AuditLog, AuditRow } from "../../core/ports/store.ts";
import type { AuditFilter } from "../../core/protocol/operations/audit.ts";
import { createAuditScan, entryOf } from "./audit-scan.ts";

type IndexedFields = { action?: string; task_id?: string; call_id?: string; decision?: string; failed?: unknown[] };

/**
 * The SQL for each filter, most selective first. Only the first filter that is supplied should use an index; a unary
 * `+` stops SQLite from choosing the others'.
 */
const CONDITIONS = {
  task_id: "task_id = @task_id",
  call_id: "call_id = @call_id",
  stopped: "stopped = 1",
  action: "action = @action",
  kind: "kind = @kind",
  actor: "actor = @actor",
};

/** Makes the audit row that follows `head`, and the canonical JSON that its hash covers. */
export function nextEntry(event: AuditEvent, at: Instant, head: { seq: number; hash: string }) {
  // On Node 20, a spread that is followed by new keys costs more than hashing the row.
  const row = Object.assign({}, event, { seq: head.seq + 1, at, prev: head.hash });
  const body = canonical(row);
  return { entry: Object.assign(row, { hash: sha256(body) }), body };
}

/** The columns by which a row is found. */
function columnsOf(event: AuditEvent) {
  const { action, task_id, call_id, decision, failed = [] } = event as IndexedFields;
  return {
    action,
    task_id,
    call_id,
    stopped: decision === "deny" || failed.length > 0 || event.kind === "sandbox_stop",
  };
}

/** Whether `list` would find this row, were it in the store. */
export function matches(entry: AuditEntry, filter: AuditFilter): boolean {
  const columns = { ...columnsOf(entry), kind: entry.kind, actor: entry.actor };
  const keys = Object.keys(CONDITIONS) as (keyof typeof CONDITIONS)[];
  const isInRange = entry.seq > (filter.after ?? 0) && entry.seq < (filter.before ?? Infinity);
  return isInRange && keys.every((key) => filter[key] === undefined || filter[key] === columns[key]);
}

export function createAuditLog(db: Database): AuditLog {
  const head = db.prepare<[], { hash: string; bytes: number }>(
    "SELECT hash, bytes FROM audit ORDER BY seq DESC LIMIT 1",
  );
  const highest = db.prepare<[], number>("SELECT seq FROM sqlite_sequence WHERE name = 'audit'").pluck();
  const insert = db.prepare("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  const page = db.prepare<[number, number], AuditRow>(
    "SELECT seq, body, hash FROM audit WHERE seq > ? ORDER BY seq LIMIT ?",
  );
  const oldest = db.prepare<[number], { seq: number; hash: string; at: number; start: number }>(
    "SELECT seq, hash, at, bytes - octet_length(body) AS start FROM audit ORDER BY seq LIMIT ?",
  );
  const drop = db.prepare("DELETE FROM audit WHERE seq <= ?");
  const highestSeq = () => highest.get() ?? 0;

  return {
    ...createAuditScan(db),

    append(event, at) {
      const { hash, bytes } = head.get() ?? { hash: GENESIS, bytes: 0 };
      const { entry, body } = nextEntry(event, at, { seq: highestSeq(), hash });
      const { action, task_id, call_id, stopped } = columnsOf(event);
      insert.run(
        entry.seq,
        body,
        entry.hash,
        bytes + Buffer.byteLength(body),
        at,
        entry.kind,
        entry.actor,
        action,
        task_id,
        call_id,
        stopped ? 1 : null,
      );
      return entry;
    },

    list(filter, floor = 0) {
      const tests = Object.entries(CONDITIONS).filter(([key]) => filter[key as keyof AuditFilter] !== undefined);
      const where = [
        "seq > @after",
        "seq < @before",
        ...tests.map(([, test], index) => (index === 0 ? test : `+${test}`)),
      ].join(" AND ");
      const order = filter.after === undefined ? "DESC" : "ASC";
      const sql = `SELECT seq, body, hash FROM audit WHERE ${where} ORDER BY seq ${order} LIMIT @limit`;
      const rows = db
        .prepare<AuditFilter, AuditRow>(sql)
        .all({ ...filter, after: filter.after ?? floor, before: filter.before ?? Number.MAX_SAFE_INTEGER });
      return rows.sort((a, b) => a.seq - b.seq).map(entryOf);
    },

    rows: (after, limit) => page.all(after, limit),
    head: () => ({ seq: highestSeq(), hash: head.get()?.hash ?? GENESIS }),
    highestSeq,

    findPrunable(before, maxBytes, limit) {
      const keepFrom = (head.get()?.bytes ?? 0) - maxBytes;
      let last: { seq: number; hash: string } | undefined;
      for (const row of oldest.iterate(limit)) {
        if (row.at >= before && row.start >= keepFrom) break;
        last = row;
      }
      return last;
    },

    dropThrough: (seq) => drop.run(seq).changes,
  };
}
