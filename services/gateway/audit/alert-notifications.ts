// Passes alerts on to the owners, but for those that an owner has muted. core/alerts/folding.ts decides when.
import { type AlertMessage, createAlertFolding } from "../../../core/alerts/folding.ts";
import type { AuditEntry } from "../../../core/audit/events.ts";
import { notificationOf, type Priority } from "../../../core/audit/notification.ts";
import { formatLocalTime, localTime } from "../../../core/base/calendar.ts";
import type { NotifyTarget } from "../../../core/config/notify.ts";
import type { Notifier } from "../../../core/ports/notifier.ts";
import type { GatewayContext } from "../runtime/context.ts";

type AudibleAlert = Extract<AuditEntry, { kind: "alert" }> & { priority: Priority };

/** How many messages one alert costs the server that gets the most. Topics on one ntfy server share its limits. */
function costOfAlert(targets: NotifyTarget[]): number {
  const servers = targets.flatMap((target) =>
    "ntfy" in target && target.events.includes("alert") ? [new URL(target.ntfy).host] : [],
  );
  return Math.max(1, ...servers.map((server) => servers.filter((other) => other === server).length));
}

/** Starts passing new alerts to the notifier. Returns a job that sends the messages about folded alerts. */
export function announceAlerts(
  { journal, clock, config }: Pick<GatewayContext, "journal" | "clock" | "config">,
  notifier: Pick<Notifier, "send">,
): () => void {
  const folding = createAlertFolding<AudibleAlert>(clock.monotonic, () => costOfAlert(config().notify));
  const timeOf = ({ at }: AudibleAlert) => formatLocalTime(localTime(at, config().timezone));

  function describeFold({ alert, folded }: AlertMessage<AudibleAlert>): string {
    if (!folded) return "";
    if (folded.count === 1) return `\nThis happened on ${timeOf(alert)}.`;
    return `\nThis is the last of ${folded.count} such alerts, from ${timeOf(folded.first)} to ${timeOf(alert)}.`;
  }

  function send(due: AlertMessage<AudibleAlert>): void {
    const notification = notificationOf(due.alert, config());
    if (!notification) return;
    const message = notification.message + describeFold(due);
    notifier.send({ ...notification, priority: due.alert.priority, message }, config().notify);
  }

  journal.listen((entry) => {
    if (entry.kind !== "alert" || entry.priority === "mute" || config().notify.length === 0) return;
    const due = folding.add({ ...entry, priority: entry.priority ?? "normal" });
    if (due) send(due);
  });

  return () => folding.takeDue().forEach(send);
}
