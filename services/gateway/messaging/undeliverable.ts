import { type Delivery, deliveryKey } from "../../../core/ports/mailboxes.ts";
import type { Store } from "../../../core/ports/store.ts";
import type { Failure } from "../../../core/tasks/task.ts";
import { transition } from "../../../core/tasks/transition.ts";
import type { GatewayContext } from "../runtime/context.ts";

type Tables = Pick<Store, "messages" | "tasks">;

/** Finds the stored record of a message, and the task that the message opened or changed. */
export function messageAndTask(store: Tables, { sender, id }: Pick<Delivery, "sender" | "id">) {
  const message = store.messages.get(sender, id);
  return { message, task: message?.task && store.tasks.get(message.task.requester, message.task.id) };
}

export function isDeviceCommand(store: Tables, delivery: Delivery): boolean {
  return messageAndTask(store, delivery).task?.kind === "device";
}

/**
 * Turns the decision on a message that no inbox took into a block, and puts its task back as it was. Returns whether it
 * did. It leaves alone a command that has been claimed or closed, and a safety move, which needs no inbox to be claimed.
 */
export function markUndeliverable(
  { store, journal }: Pick<GatewayContext, "store" | "journal">,
  delivery: Delivery,
  failed: Failure[],
): boolean {
  const { message, task } = messageAndTask(store, delivery);
  if (task?.kind === "device" && (task.state !== "submitted" || task.safety)) return false;

  const action = task?.kind === "device" ? task.command.action : undefined;
  const { was, became } = message?.task ?? {};
  journal.write("lazy", () => {
    store.deliveries.delete(deliveryKey(delivery));
    if (message) store.messages.put({ ...message, decision: "block", failed });
    // If a later message, such as a cancel, has changed the task since, that change stands.
    if (task && task.state === became) store.tasks.put(transition(task, { type: "undelivered", was, failed }));
    journal.record({ kind: "undelivered", actor: delivery.sender, id: delivery.id, task_id: task?.id, action, failed });
  });
  return true;
}
