import { formatCount } from "../base/text.ts";
import type { StorePosition } from "../ports/store.ts";
import type { AuditEntry } from "./events.ts";

/** A store has lost synced writes. Its audit trail ends at row `kept`, and had reached row `lost_through`. */
export interface Rollback {
  kept: number;
  lost_through: number;
}

/**
 * Compares a store's position with the mark that is kept outside it, to see whether it has lost writes. A power cut
 * loses only unsynced writes, so it never counts as a rollback.
 */
export function findRollback(store: StorePosition, mark: StorePosition | undefined): Rollback | undefined {
  return mark && store.revision < mark.revision ? { kept: store.seq, lost_through: mark.seq } : undefined;
}

/** The rollback that an audit row records, if any. */
export function rollbackIn(entry: AuditEntry | undefined): Rollback | undefined {
  if (entry?.kind !== "restored" || entry.lost_through === undefined) return undefined;
  return { kept: entry.seq - 1, lost_through: entry.lost_through };
}

export function describeRollback({ kept, lost_through }: Rollback): string {
  const loss = lost_through > kept ? `at least ${formatCount(lost_through - kept, "audit row")}` : "its last changes";
  return kept === 0
    ? `the store is empty, though this home has run before: it has gone back in time, and lost ${loss}`
    : `the store has gone back in time, and lost ${loss}: it was damaged, or replaced by an older copy`;
}
