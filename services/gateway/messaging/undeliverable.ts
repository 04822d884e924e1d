import { type Delivery, deliveryKey } from "../../../core/ports/mailboxes.ts";
import type { Store } from "../../../core/ports/store.ts";
import type { Failure } from "../../../core/tasks/task.ts";
import type { GatewayContext } from "../runtime/context.ts";

function trace(store: Store, { sender, id }: Delivery) {
  const message = store.messages.get(sender, id);
  return { message, task: message?.task && store.tasks.get(message.task.requester, message.task.id) };
}

export function isDeviceCommand(store: Store, delivery: Delivery): boolean {
  return trace(store, delivery).task?.kind === "device";
}

/**
 * Turns the answer to a message that no inbox took into a block, and puts its task back as it was.
 * It is too late for a command that has been claimed or closed, and for a safety move, which its adapter can claim
 * without the inbox.
 */
export function markUndeliverable(
  { store, journal }: GatewayContext,
  delivery: Delivery,
  failed: Failure[],
): "bounced" | "too-late" {
  const { message, task } = trace(store, delivery);
  if (task?.kind === "device" && (task.state !== "submitted" || task.safety)) return "too-late";

  const action = task?.kind === "device" ? task.command.action : undefined;
  const { was, became } = message?.task ?? {};
  journal.write("lazy", () => {
    store.deliveries.delete(deliveryKey(delivery));
    if (message) store.messages.put({ ...message, decision: "block", failed });
    // A later message, such as a cancel, may have moved the task on, and that stands.
    if (task && task.state === became) {
      store.tasks.put(was ? { ...task, state: was } : { ...task, state: "rejected", decision: "block", failed });
    }
    journal.record({ kind: "undelivered", actor: delivery.sender, id: delivery.id, task_id: task?.id, action, failed });
  });
  return "bounced";
}
