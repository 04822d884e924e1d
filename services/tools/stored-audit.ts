import { describeRollback, findRollback } from "../../core/audit/rollback.ts";
import { parseAs } from "../../core/input/validate.ts";
import { OPERATIONS } from "../../core/protocol/operations/index.ts";
import { verifyAudit } from "../gateway/audit/verify.ts";
import type { Home } from "../home/layout.ts";
import { markedPosition } from "../home/marks.ts";
import { openStore } from "../store/index.ts";
import type { AuditReader } from "./audit-reader.ts";

/** Reads the audit trail straight from the store, for when no gateway is running. It needs no write access. */
export function openStoredAudit(home: Home): AuditReader {
  const mark = markedPosition(home);
  const { audit, position, checkPages, close } = openStore(home.store, { readonly: true });
  return {
    close,
    list: async (filter) => audit.list(parseAs(OPERATIONS["audit.list"].input, filter, "audit.list")),

    async verify() {
      checkPages();
      const report = await verifyAudit(audit);
      const rollback = findRollback(position(), mark);
      if (!rollback) return report;
      const loss = { seq: rollback.kept + 1, reason: describeRollback(rollback) };
      return { ...report, ok: false, tampered: [...report.tampered, loss] };
    },
  };
}
