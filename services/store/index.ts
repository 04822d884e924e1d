// The home's SQLite file, which is the authority on leases, tasks, Skills and the audit trail.
// Everything here is synchronous, so nothing can change between a read and the write that depends on it.
import type { Database } from "better-sqlite3";
import type { Records, Store, StorePosition } from "../../core/ports/store.ts";
import { auditLog } from "./audit-log.ts";
import { createBacklog } from "./backlog.ts";
import { openDatabase, openToRead } from "./database.ts";
import { checkPages, explained, explainFailure, hiddenFault } from "./health.ts";
import { leases } from "./leases.ts";
import { messages } from "./messages.ts";
import { MIGRATIONS } from "./migrations.ts";
import { table } from "./table.ts";
import { tasks } from "./tasks.ts";
import { transactions } from "./transactions.ts";

export { lockHome } from "./home-lock.ts";

interface OpenStore extends Store {
  /** Reads the whole file, and throws if it is damaged. */
  checkPages(): void;
  close(): void;
}

interface Options {
  readonly?: boolean;
  /** Hears the store's position each time that a synced transaction is on disk. */
  onSynced?(position: StorePosition): void;
}

export function openStore(file: string, { readonly = false, onSynced }: Options = {}): OpenStore {
  const db = readonly ? openToRead(file) : openDatabase(file);
  const disk = recordsIn(db);
  const revision = () => Number(disk.settings.get("revision") ?? 0);
  const position = () => ({ revision: revision(), seq: disk.audit.highestSeq() });
  const { transaction, stop } = transactions(db, {
    beforeCommit: () => disk.settings.put("revision", String(revision() + 1)),
    afterSync: () => onSynced?.(position()),
  });
  const { records, failure, ...writing } = createBacklog({
    records: disk,
    transaction,
    probe: () => db.pragma(`user_version = ${MIGRATIONS.length}`),
    explain: (error) => explainFailure(error, file),
  });

  return {
    ...records,
    ...writing,
    position,
    trouble: () => failure() ?? hiddenFault(file),
    checkPages: () => explained(file, () => checkPages(db)),
    close() {
      stop();
      db.close();
    },
  };
}

function recordsIn(db: Database): Records {
  return {
    audit: auditLog(db),
    tasks: tasks(db),
    messages: messages(db),
    leases: leases(db),
    deliveries: table(db, "deliveries"),
    facts: table(db, "facts"),
    skills: table(db, "skills"),
    machines: table(db, "machines"),
    logins: table(db, "logins"),
    verifiers: table(db, "verifiers"),
    lastClaims: table(db, "last_claims"),
    safetyTimers: table(db, "safety_timers"),
    profiles: table(db, "profiles"),
    conversations: table(db, "conversations"),
    openCalls: table(db, "open_calls"),
    authored: table(db, "authored"),
    settings: table(db, "settings"),
  };
}
