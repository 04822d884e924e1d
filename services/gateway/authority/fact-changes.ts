// Writes the changes of each fact that has `record: true` to the audit trail.
import type { AuditEvent } from "../../../core/audit/events.ts";
import type { Json } from "../../../core/base/json.ts";
import { MINUTE } from "../../../core/base/time.ts";
import { createTokenBuckets } from "../../../core/base/token-buckets.ts";
import type { GatewayContext } from "../runtime/context.ts";

/** How many rows one fact gets, so that a chatty sensor cannot flood the audit trail: 60 at once, then one in 5 minutes. */
const ROWS = { size: 60, rate: 1 / (5 * MINUTE) };

type Row = Extract<AuditEvent, { kind: "fact_changed" }>;

export interface FactChanges {
  /** Records a change, or keeps it for later if the fact has had too many rows. It joins the write that saves the value. */
  record(fact: string, value: Json, source: string): void;
  /** A job: records the last change of each fact that has room again, so that the trail ends on the true value. */
  recordDue(): void;
  /** Records every change that was kept for later. */
  recordAll(): void;
}

export function createFactChanges({ journal, clock }: Pick<GatewayContext, "journal" | "clock">): FactChanges {
  const rows = createTokenBuckets(clock.monotonic, () => ROWS);
  /** By fact: the row for its last change, if that is not written yet. */
  const unwritten = new Map<string, Row>();
  const hasRoom = (fact: string) => rows.balance(fact) >= 1;

  function write(row: Row): void {
    journal.record(row);
    journal.afterCommit(() => {
      rows.spend(row.fact, 1);
      unwritten.delete(row.fact);
    });
  }

  return {
    record(fact, value, source) {
      const replaced = unwritten.get(fact);
      const skipped = replaced && (replaced.skipped ?? 0) + 1;
      const row: Row = { kind: "fact_changed", actor: source, fact, value, skipped };
      if (hasRoom(fact)) write(row);
      else journal.afterCommit(() => unwritten.set(fact, row));
    },

    recordDue() {
      for (const [fact, row] of unwritten) if (hasRoom(fact)) write(row);
    },

    recordAll: () => unwritten.forEach(write),
  };
}
