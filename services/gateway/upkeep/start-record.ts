import type { AuditEntry } from "../../../core/audit/events.ts";
import { GATEWAY } from "../../../core/protocol/names.ts";
import type { GatewayContext } from "../runtime/context.ts";

/** Writes this run's `started` row. Returns that row's `seq`, which names the run, and the last row of the run before. */
export function recordStart({ store, journal }: Pick<GatewayContext, "store" | "journal">): {
  run: number;
  lastRow: AuditEntry | undefined;
} {
  const [lastRow] = store.audit.list({ limit: 1 });
  const [lastStart] = store.audit.list({ kind: "started", limit: 1 });
  // Other rows can follow a `stopped` row, because `discover --write` installs Skills while the gateway is stopped.
  const [lastStop] = store.audit.list({ kind: "stopped", limit: 1 });
  const hasJustArrived = lastRow?.kind === "restored" || lastRow?.kind === "moved";
  const after_clean_stop = lastStart === undefined || (lastStop?.seq ?? 0) > lastStart.seq || hasJustArrived;
  const row = journal.writeUrgently("synced", () =>
    journal.record({ kind: "started", actor: GATEWAY, after_clean_stop }),
  );
  return { run: row.seq, lastRow };
}
