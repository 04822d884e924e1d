// Passes alerts on to the owners, except those that an owner has muted. core/alerts/folding.ts decides when.
import { type AlertMessage, createAlertFolding } from "../../../core/alerts/folding.ts";
import { type AudibleAlert, notificationOf, reasonForPhone } from "../../../core/alerts/notification.ts";
import { costToBusiestServer } from "../../../core/config/notify.ts";
import type { Notifier } from "../../../core/ports/notifier.ts";
import type { GatewayContext } from "../runtime/context.ts";

/** Starts passing new alerts to the notifier. Returns a job that sends the messages about folded alerts. */
export function announceAlerts(
  { store, journal, clock, config }: Pick<GatewayContext, "store" | "journal" | "clock" | "config">,
  notifier: Pick<Notifier, "send">,
): () => void {
  const alertTargets = () => config().notify.filter(({ events }) => events.includes("alert"));
  const folding = createAlertFolding<AudibleAlert>(clock.monotonic, () => costToBusiestServer(alertTargets(), () => 1));
  const send = (due: AlertMessage<AudibleAlert>) => notifier.send(notificationOf(due, config()), alertTargets());

  journal.listen((entry) => {
    if (entry.kind !== "alert" || entry.priority === "mute" || alertTargets().length === 0) return;
    const reason = reasonForPhone(entry, { fact: (name) => store.facts.get(name) }, config());
    const due = folding.add({ ...entry, reason, priority: entry.priority ?? "normal" });
    if (due) send(due);
  });

  return () => folding.takeDue().forEach(send);
}
