// The third step of a send: publishing an admitted envelope to its recipients' inboxes and its sender's outbox.
// The broker drops a second copy with the same id, so publishing twice is harmless.
import type { AuditEntry } from "../../../core/audit/events.ts";
import { messageOf } from "../../../core/base/errors.ts";
import type { Seconds } from "../../../core/base/time.ts";
import { hasMailbox } from "../../../core/config/resolve.ts";
import { type Delivery, deliveryKey, type Mailboxes } from "../../../core/ports/mailboxes.ts";
import { narrowDelivered } from "../../../core/visibility/commands.ts";
import { sightOf } from "../../../core/visibility/sight.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { isDeviceCommand, markUndeliverable } from "./undeliverable.ts";

const RETRY_EVERY: Seconds = 1;

type MessageId = Pick<Delivery, "sender" | "id">;

export interface DeliveryQueue {
  /** Stores a delivery beside the audit row that admits it. Publishing starts once that transaction has committed. */
  enqueue(delivery: Omit<Delivery, "stamp">, row: AuditEntry): void;
  /** If the message is being published now, resolves to whether an inbox took it. */
  waitForDelivery(message: MessageId): Promise<boolean> | undefined;
  /** Waits until the message is not being published, and says whether its inboxes have all answered. */
  isSettled(message: MessageId): Promise<boolean>;
  /** A job: publishes again what the broker did not take. */
  retry(): void;
  /** Waits for every delivery that is being published. */
  drain(): Promise<void>;
}

/** `run` is the `seq` of this start's audit row, with which each outbox copy is stamped. */
export function createDeliveryQueue(context: GatewayContext, mailboxes: Mailboxes, run: number): DeliveryQueue {
  const { store, journal, clock, log, config } = context;
  const inFlight = new Map<string, Promise<boolean>>();
  /**
   * Keys of deliveries that the broker has acknowledged, and whose rows are not yet deleted. The next `retry` deletes
   * them in one transaction. After a crash they are published again, which is why agents must ignore a repeated id.
   */
  const delivered = new Set<string>();
  let nextRetry: Seconds | undefined = clock.monotonic();

  /** An agent with `sees` gets a narrowed copy. The sender's outbox, which no principal can read, keeps the whole. */
  function copyFor(recipient: string, delivery: Delivery): Delivery {
    const sight = sightOf(recipient, config(), store.leases.of);
    if (!sight) return delivery;
    return { ...delivery, body: JSON.stringify(narrowDelivered(JSON.parse(delivery.body), sight, config())) };
  }

  /** Resolves to whether the message stands. It is blocked only if every inbox refuses it. */
  async function publishToInboxes(delivery: Delivery): Promise<boolean> {
    if (delivery.recipients.length === 0) return true;
    const refusals = await Promise.all(
      delivery.recipients.map((id) =>
        hasMailbox(config(), id) ? mailboxes.deliver(id, copyFor(id, delivery)) : `${id} was removed`,
      ),
    );
    const failed = refusals.filter((reason) => reason !== undefined).map((reason) => ({ id: "inbox", reason }));
    if (failed.length === refusals.length) return !markUndeliverable(context, delivery, failed);
    if (failed.length > 0) journal.record({ kind: "undelivered", actor: delivery.sender, id: delivery.id, failed });
    return true;
  }

  /** Blocks a device command, which must not wait for the broker and then surprise its sender. Returns whether it did. */
  function blockIfCommand(delivery: Delivery, cause: string): boolean {
    const failed = [{ id: "inbox", reason: `the broker did not answer: ${cause}` }];
    return isDeviceCommand(store, delivery) && markUndeliverable(context, delivery, failed);
  }

  /** Makes one attempt, and resolves to whether an inbox has the message. */
  async function publish(delivery: Delivery): Promise<boolean> {
    const key = deliveryKey(delivery);
    // Publishing to both at once saves a round trip. The outbox's copy is removed again if no inbox takes the message.
    const [inboxes, outbox] = await Promise.allSettled([
      publishToInboxes(delivery),
      hasMailbox(config(), delivery.sender) ? mailboxes.mirror(delivery) : undefined,
    ]);
    const removeCopy = async () => outbox.status === "fulfilled" && outbox.value?.retract().catch(() => {});

    if (inboxes.status === "rejected") {
      scheduleRetry(key, inboxes.reason);
      if (blockIfCommand(delivery, messageOf(inboxes.reason))) void removeCopy();
      return false;
    }
    if (!inboxes.value) await removeCopy();
    else if (outbox.status === "rejected") {
      scheduleRetry(key, outbox.reason);
      // With no recipients, the next attempt publishes only the outbox's copy.
      journal.write("lazy", () => store.deliveries.put(key, { ...delivery, recipients: [], notPersisted: undefined }));
    } else if (!delivery.notPersisted) delivered.add(key);
    return inboxes.value;
  }

  function scheduleRetry(key: string, cause: unknown): void {
    nextRetry ??= clock.monotonic() + RETRY_EVERY;
    log.debug({ event: "delivery_delayed", key }, `${key} will be delivered later: ${messageOf(cause)}`);
  }

  function startPublishing(delivery: Delivery): void {
    const key = deliveryKey(delivery);
    if (inFlight.has(key)) return;
    // The delivery's audit row may never reach the disk, and then the outbox must hold no copy of it.
    if (store.hasBacklog()) {
      nextRetry ??= clock.monotonic();
      return;
    }
    const attempt = publish(delivery).catch((error) => {
      log.error({ event: "delivery_fault", key }, `could not record a delivery: ${messageOf(error)}`);
      return false;
    });
    inFlight.set(
      key,
      attempt.finally(() => inFlight.delete(key)),
    );
  }

  function deleteDelivered(): void {
    if (delivered.size === 0 || store.hasBacklog()) return;
    journal.writeUrgently("lazy", () => delivered.forEach((key) => void store.deliveries.delete(key)));
    delivered.clear();
  }

  return {
    enqueue(unstamped, { seq, hash }) {
      const delivery = { stamp: { run, seq, hash }, ...unstamped };
      if (!delivery.notPersisted) store.deliveries.put(deliveryKey(delivery), delivery);
      journal.afterCommit(() => startPublishing(delivery));
    },

    waitForDelivery: (message) => inFlight.get(deliveryKey(message)),

    async isSettled(message) {
      const key = deliveryKey(message);
      while (inFlight.has(key)) await inFlight.get(key);
      return delivered.has(key) || !store.deliveries.get(key)?.recipients.length;
    },

    retry() {
      deleteDelivered();
      const isDue = nextRetry !== undefined && clock.monotonic() >= nextRetry;
      if (!isDue || !mailboxes.isReachable() || store.hasBacklog()) return;
      nextRetry = undefined;
      for (const delivery of store.deliveries.all().values()) startPublishing(delivery);
    },

    drain: () => Promise.all(inFlight.values()).then(deleteDelivered),
  };
}
