import type { AuditEntry } from "../../../core/audit/events.ts";
import { messageOf } from "../../../core/base/errors.ts";
import type { Seconds } from "../../../core/base/time.ts";
import { hasMailbox } from "../../../core/config/resolve.ts";
import { type Delivery, deliveryKey, type Mailboxes } from "../../../core/ports/mailboxes.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { isDeviceCommand, markUndeliverable } from "./undeliverable.ts";

const RETRY_EVERY: Seconds = 1;

export type DeliveryQueue = ReturnType<typeof createDeliveryQueue>;

/** Takes admitted envelopes from the store to the mailboxes. The broker dedupes by id, so a repeat is harmless. */
export function createDeliveryQueue(ground: GatewayContext, mailboxes: Mailboxes, run: number) {
  const { store, journal, clock, log, config } = ground;
  const underway = new Map<string, Promise<boolean>>();
  /** Those that are done, and still in the store. If a crash comes first they are carried again, and agents dedupe by id. */
  const arrived = new Set<string>();
  let nextRetry: Seconds | undefined = clock.monotonic();

  /** Whether any inbox took it. Only if all of them refuse is the message blocked. */
  async function reachInboxes(delivery: Delivery): Promise<boolean> {
    if (delivery.recipients.length === 0) return true;
    const refusals = await Promise.all(
      delivery.recipients.map((id) =>
        hasMailbox(config(), id) ? mailboxes.deliver(id, delivery) : `${id} was removed`,
      ),
    );
    const failed = refusals.filter((reason) => reason !== undefined).map((reason) => ({ id: "inbox", reason }));
    if (failed.length === refusals.length) return markUndeliverable(ground, delivery, failed) === "too-late";
    if (failed.length > 0) journal.record({ kind: "undelivered", actor: delivery.sender, id: delivery.id, failed });
    return true;
  }

  /** A command must not wait for the broker to return and then surprise its sender. Returns whether it was taken back. */
  function withdraw(delivery: Delivery, cause: string): boolean {
    const failed = [{ id: "inbox", reason: `the broker did not answer: ${cause}` }];
    return isDeviceCommand(store, delivery) && markUndeliverable(ground, delivery, failed) === "bounced";
  }

  /** Whether an inbox has it. */
  async function attempt(delivery: Delivery): Promise<boolean> {
    const key = deliveryKey(delivery);
    let isIn = false;
    let retract = async () => {};
    try {
      // Both at once, which saves a round trip. The copy is taken back if no inbox takes the message.
      const [reached, copy] = await Promise.allSettled([
        reachInboxes(delivery),
        hasMailbox(config(), delivery.sender) ? mailboxes.mirror(delivery) : undefined,
      ]);
      if (copy.status === "fulfilled") retract = async () => void (await copy.value?.retract().catch(() => {}));
      if (reached.status === "rejected") throw reached.reason;
      isIn = reached.value;
      if (isIn && copy.status === "rejected") throw copy.reason;
      if (!isIn) await retract();
      else if (!delivery.fleeting) arrived.add(key);
    } catch (error) {
      nextRetry ??= clock.monotonic() + RETRY_EVERY;
      log.debug({ event: "delivery_delayed", key }, `${key} will be delivered later: ${messageOf(error)}`);
      journal.write("lazy", () => {
        if (isIn) store.deliveries.put(key, { ...delivery, recipients: [], fleeting: undefined });
        else if (withdraw(delivery, messageOf(error))) journal.afterCommit(() => void retract());
      });
    }
    return isIn;
  }

  function tidy(): void {
    if (arrived.size === 0 || store.hasBacklog()) return;
    journal.writeUrgently("lazy", () => arrived.forEach((key) => void store.deliveries.delete(key)));
    arrived.clear();
  }

  function carry(delivery: Delivery): void {
    const key = deliveryKey(delivery);
    if (underway.has(key)) return;
    // Its audit row may never be written, and then the outbox must hold no copy of it.
    if (store.hasBacklog()) {
      nextRetry ??= clock.monotonic();
      return;
    }
    const trip = attempt(delivery)
      .catch((error) => {
        log.error({ event: "delivery_fault", key }, `could not record a delivery: ${messageOf(error)}`);
        return false;
      })
      .finally(() => underway.delete(key));
    underway.set(key, trip);
  }

  return {
    /** Stores a delivery beside the audit row that admits it, and sets off once both have committed. */
    post(parcel: Omit<Delivery, "stamp">, { seq, hash }: AuditEntry): void {
      const delivery = { stamp: { run, seq, hash }, ...parcel };
      if (!delivery.fleeting) store.deliveries.put(deliveryKey(delivery), delivery);
      journal.afterCommit(() => carry(delivery));
    },

    /** Whether the attempt that is under way, if there is one, reaches an inbox. */
    arrives: (key: string) => underway.get(key),

    /** Waits for the attempt that is under way, and says whether the inboxes have answered. */
    async settled(message: { sender: string; id: string }): Promise<boolean> {
      while (underway.has(deliveryKey(message))) await underway.get(deliveryKey(message));
      return arrived.has(deliveryKey(message)) || !store.deliveries.get(deliveryKey(message))?.recipients.length;
    },

    retry(): void {
      tidy();
      if (nextRetry === undefined || clock.monotonic() < nextRetry || !mailboxes.isReachable()) return;
      if (store.hasBacklog()) return;
      nextRetry = undefined;
      for (const delivery of store.deliveries.all().values()) carry(delivery);
    },

    drain: () => Promise.all(underway.values()).then(tidy),
  };
}
