import { randomUUID } from "node:crypto";
import { sha256 } from "../../../core/base/digest.ts";
import { formatInstant } from "../../../core/base/time.ts";
import { canSendMessages } from "../../../core/config/resolve.ts";
import type { EnvelopeOf } from "../../../core/protocol/envelope.ts";
import { GATEWAY } from "../../../core/protocol/names.ts";
import { aboutCommand, type DeviceTask, type Failure, type Outcome, STATE_AFTER } from "../../../core/tasks/task.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { DeliveryQueue } from "../messaging/delivery-queue.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { StateMachines } from "../skills/state-machines.ts";
import type { DeviceStates } from "./device-state.ts";

/** So that no decision waits long behind them. */
const CLOSE_AT_ONCE = 200;

interface Ending {
  outcome: Outcome;
  reason?: string;
  failed?: Failure[];
}

interface Parts {
  courier: DeliveryQueue;
  devices: DeviceStates;
  alerts: Alerts;
  machines: StateMachines;
}

export type Outcomes = ReturnType<typeof createOutcomes>;

/** The one place where a device command ends. */
export function createOutcomes(
  { store, journal, clock, config }: GatewayContext,
  { courier, devices, alerts, machines }: Parts,
) {
  /** By device: the command whose end nobody saw, until the device is heard from or moved again. */
  const unexplained = new Map<string, DeviceTask>();

  function resultOf(task: DeviceTask, { outcome, reason, failed = [] }: Ending): EnvelopeOf<"result"> {
    return {
      v: 1,
      id: randomUUID(),
      type: "result",
      sender_id: task.worker,
      recipient_id: task.requester,
      task_id: task.id,
      context_id: task.context_id,
      task_state: STATE_AFTER[outcome],
      timestamp: formatInstant(clock.now()),
      payload: { action: task.command.action, outcome, reason, failed },
    };
  }

  function close(task: DeviceTask, ending: Ending, actor = GATEWAY): DeviceTask {
    const { outcome, reason, failed = [] } = ending;
    const closed = { ...task, state: STATE_AFTER[outcome], outcome, reason, failed, hold: undefined };
    const result = resultOf(task, ending);
    const body = JSON.stringify(result);
    const recipients = canSendMessages(config().principals.get(task.requester)?.role) ? [task.requester] : [];
    const seconds = Math.max(0, clock.now() - task.created_at);

    // Urgent, because a command that is left open keeps its device from being relocked.
    journal.writeUrgently("lazy", () => {
      store.tasks.put(closed);
      const entry = journal.record({
        kind: "outcome",
        actor,
        ...aboutCommand(task),
        outcome,
        reason,
        seconds,
        message_digest: sha256(body),
      });
      courier.post({ sender: task.worker, id: result.id, recipients, body }, entry);
      alerts.raiseIfFaulty(task.command.action, ending, actor);
      machines.onEnd(task, outcome);
      if (outcome === "unknown") journal.afterCommit(() => unexplained.set(task.worker, closed));
    });
    return closed;
  }

  /** Goes beside the outcome, which stands: somebody may already have acted on it. */
  function noteLate(task: DeviceTask, report: string, actor: string): DeviceTask {
    const noted = { ...task, late_report: report };
    journal.writeUrgently("lazy", () => {
      store.tasks.put(noted);
      journal.record({ kind: "late_report", actor, ...aboutCommand(task), report });
    });
    if (unexplained.get(task.worker)?.id === task.id) unexplained.delete(task.worker);
    return noted;
  }

  /** Ends a command for its adapter. Once it was claimed, nobody knows whether the device moved. */
  function abandon(task: DeviceTask, reason: string): void {
    close(task, { outcome: task.state === "working" ? "unknown" : "expired", reason });
    if (task.state === "working") devices.forget(task.worker);
  }

  function expire(task: DeviceTask): void {
    const unclaimed = task.hold ? "no owner approved it in time" : "no adapter claimed it in time";
    abandon(task, task.state === "working" ? "the adapter claimed it and never answered" : unclaimed);
  }

  return {
    expire,
    close,
    noteLate,
    abandon,
    movedAgain: (device: string) => void unexplained.delete(device),

    heardFrom(device: string, state: string, actor: string): void {
      const task = unexplained.get(device);
      if (task) noteLate(task, state, actor);
    },

    closeOverdue(): void {
      const overdue = store.tasks.dueBy(clock.now(), CLOSE_AT_ONCE);
      if (overdue.length > 0) journal.writeUrgently("lazy", () => overdue.forEach(expire));
    },
  };
}
