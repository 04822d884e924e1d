// Raises the owner's alerts about actions. Only the device's own word counts: a command that is merely allowed does not.
import { alertsOnMove, type Move } from "../../../core/alerts/rules.ts";
import type { AuditEntry } from "../../../core/audit/events.ts";
import { findVerb } from "../../../core/devices/verbs.ts";
import { GATEWAY } from "../../../core/protocol/names.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { Alerts } from "./alerts.ts";

export function alertOnMoves(
  { store, journal, config }: Pick<GatewayContext, "store" | "journal" | "config">,
  alerts: Pick<Alerts, "raise">,
): void {
  /** A late report is either the adapter's outcome, or the state in which the device was next heard. */
  function confirmsLate(action: string, report: string): boolean {
    const verb = findVerb(config().devices, action);
    return report === "confirmed" || (typeof verb !== "string" && [verb.until.state].flat().includes(report));
  }

  function moveIn(entry: AuditEntry): Move | undefined {
    if (entry.kind === "safety_move" && entry.outcome === "confirmed")
      return { action: entry.action, requester: GATEWAY, origin: GATEWAY };
    const isConfirmed =
      (entry.kind === "outcome" && entry.outcome === "confirmed") ||
      (entry.kind === "late_report" && confirmsLate(entry.action, entry.report));
    if (!isConfirmed) return undefined;
    const { action, requester_id: requester } = entry;
    const task = store.tasks.get(requester, entry.task_id);
    return { action, requester, origin: task?.kind === "device" ? task.command.origin : requester };
  }

  journal.listen((entry) => {
    const move = config().alerts.some(({ when }) => when.action) && moveIn(entry);
    if (move) for (const alert of alertsOnMove(move, config())) alerts.raise(alert);
  });
}
