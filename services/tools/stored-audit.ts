import { describeRollback, findRollback } from "../../core/audit/rollback.ts";
import type { Config } from "../../core/config/resolve.ts";
import { parseAs } from "../../core/input/validate.ts";
import { OPERATIONS } from "../../core/protocol/operations/index.ts";
import { searchAudit } from "../gateway/audit/search.ts";
import { verifyAudit } from "../gateway/audit/verify.ts";
import { readConfig } from "../home/config.ts";
import type { Home } from "../home/layout.ts";
import { markedPosition } from "../home/marks.ts";
import { openStore } from "../store/index.ts";
import type { AuditReader } from "./audit-reader.ts";
import { storedDigest } from "./stored-digest.ts";

/** Reads the audit trail straight from the store, for when no gateway is running. It needs no write access. */
export function openStoredAudit(home: Home): AuditReader {
  const mark = markedPosition(home);
  const { audit, position, checkPages, close } = openStore(home.store, { readonly: true });
  const config = configIfReadable(home);
  return {
    close,
    list: async (filter) => audit.list(parseAs(OPERATIONS["audit.list"].input, filter, "audit.list")),
    digest: (period) => storedDigest(home, audit, period),

    async search(input) {
      const query = parseAs(OPERATIONS["audit.search"].input, input, "audit.search");
      return searchAudit(query, { audit, config, now: Date.now() / 1000 });
    },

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

/** A broken config may be why no gateway is running, and it must not keep an owner from the audit trail. */
function configIfReadable(home: Home): Config | undefined {
  try {
    return readConfig(home);
  } catch {
    return undefined;
  }
}
