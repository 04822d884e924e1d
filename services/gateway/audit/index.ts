// Everything that follows the audit trail: log lines, notifications, alerts and queries.
import type { Mailboxes } from "../../../core/ports/mailboxes.ts";
import type { Notifier } from "../../../core/ports/notifier.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { Roster } from "../principals/roster.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { type Alerts, createAlerts } from "./alerts.ts";
import { logEntry } from "./log-lines.ts";
import { notifyOwners } from "./owner-notifications.ts";
import { createAuditQueries } from "./queries.ts";

export interface Audit {
  alerts: Alerts;
  handlers: Handlers<"adapter.alert" | "audit.list" | "audit.follow" | "audit.csv" | "audit.verify">;
  stop(): void;
}

interface Deps {
  roster: Roster;
  notifier: Notifier;
  mailboxes: Mailboxes;
}

export function createAudit(context: GatewayContext, { roster, notifier, mailboxes }: Deps): Audit {
  context.journal.listen((entry) => logEntry(context.log, entry));
  notifyOwners(context, notifier);
  const alerts = createAlerts(context, roster);
  const queries = createAuditQueries(context, mailboxes);
  return {
    alerts,
    handlers: { ...alerts.handlers, ...queries.handlers },
    stop() {
      queries.stop();
      notifier.stop();
    },
  };
}
