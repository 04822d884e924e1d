// The operations that read the audit trail. The live feed comes from here too, so that watching never touches an inbox.
import { EventEmitter, once } from "node:events";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { CSV_HEADER, csvLine } from "../../../core/audit/csv.ts";
import { summarise } from "../../../core/audit/summary.ts";
import { authorityOf, statusOf, timelineAround } from "../../../core/audit/timeline.ts";
import { timezoneName } from "../../../core/base/dates.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import type { Mailboxes } from "../../../core/ports/mailboxes.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { listInSteps } from "./scan.ts";
import { searchAudit } from "./search.ts";
import { verifyAudit } from "./verify.ts";

export interface AuditQueries {
  handlers: Handlers<"audit.list" | "audit.follow" | "audit.search" | "audit.csv" | "audit.verify">;
  /** Answers every `audit.follow` that is waiting. */
  stop(): void;
}

export function createAuditQueries(
  { store: { audit }, journal, clock, config }: Pick<GatewayContext, "store" | "journal" | "clock" | "config">,
  mailboxes: Pick<Mailboxes, "isReachable" | "copies">,
): AuditQueries {
  const newRows = new EventEmitter().setMaxListeners(0);
  let isStopped = false;
  journal.listen(() => newRows.emit("row"));

  /** A read that yields can outlive the store. */
  function explainStop(error: unknown): never {
    throw isStopped ? new SkillguardError("unavailable", "the gateway is stopping. Try again once it is back") : error;
  }

  const handlers: AuditQueries["handlers"] = {
    "audit.list": (filter) => listInSteps(audit, filter).catch(explainStop),
    "audit.search": (query) => searchAudit(query, { audit, config: config(), now: clock.now() }).catch(explainStop),
    "audit.verify": () => verifyAudit(audit, mailboxes.isReachable() ? mailboxes.copies() : undefined),

    async "audit.csv"(filter) {
      const timezone = timezoneName(config().timezone);
      let csv = CSV_HEADER;
      for (const row of await listInSteps(audit, filter)) {
        const timeline = timelineAround(row, (side) => audit.neighbours(row, side));
        const about = { summary: summarise(row, timezone), status: statusOf(timeline), ...authorityOf(timeline) };
        csv += csvLine({ row, timezone, ...about });
        await yieldToEventLoop();
      }
      return { csv };
    },

    async "audit.follow"({ wait_sec, ...filter }) {
      const signal = AbortSignal.timeout(Math.ceil(wait_sec * 1000));
      const waitForRow = () =>
        once(newRows, "row", { signal }).then(
          () => !isStopped,
          () => false,
        );
      let seen = audit.head().seq;
      let rows = await listInSteps(audit, filter).catch(explainStop);
      while (rows.length === 0 && wait_sec > 0 && !isStopped) {
        if (audit.head().seq === seen && !(await waitForRow())) break;
        const after = Math.max(filter.after ?? 0, seen);
        seen = audit.head().seq;
        rows = audit.list({ ...filter, after });
      }
      const timezone = timezoneName(config().timezone);
      return rows.map((row) => ({ row, summary: summarise(row, timezone) }));
    },
  };

  return {
    handlers,
    stop(): void {
      isStopped = true;
      newRows.emit("row");
    },
  };
}
