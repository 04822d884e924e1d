// Sends notifications to ntfy, to Home Assistant's app and to webhooks, and hears the taps in that app.
// It gives up after a few attempts, since the audit trail keeps every hold and alert anyway.
import { setTimeout as sleep } from "node:timers/promises";
import type { Notification } from "../../core/audit/notification.ts";
import { messageOf } from "../../core/base/errors.ts";
import type { Seconds } from "../../core/base/time.ts";
import { withTimeout } from "../../core/base/timeout.ts";
import { addressOf, type NotifyTarget, nameOfTarget } from "../../core/config/notify.ts";
import type { Notifier, Tap, Thread } from "../../core/ports/notifier.ts";
import { NotDelivered } from "./delivery.ts";
import { createSender, type SenderDeps } from "./sender.ts";

const RETRY_AFTER_MS = [1000, 5000, 30_000];

/** A notification that is being sent to one target, or is waiting to be tried again. */
interface Pending {
  address: string;
  notification: Notification;
  threadId?: string;
  /** Aborted when a later notification of its thread has made this one out of date. */
  outdated: AbortController;
  done: Promise<void>;
}

/**
 * The most notifications of each class that may be pending for one target, so that a target that hangs cannot use up
 * our sockets. Each class is counted by itself, so lesser messages never take the room of a hold or a high alert.
 */
const MAX_PENDING = { highAlert: 50, hold: 25, other: 40 };

function classOf({ event, priority }: Notification): keyof typeof MAX_PENDING {
  if (event === "alert" && priority === "high") return "highAlert";
  return event === "hold" ? "hold" : "other";
}

const takes = ({ events }: NotifyTarget, { event }: Notification) =>
  events.some((wanted) => wanted === (event === "hold_update" ? "hold" : event));

export function createNotifier(deps: SenderDeps, timeout: Seconds = 10): Notifier {
  const stopping = new AbortController();
  const pending = new Set<Pending>();
  let tapListener = (_: Tap) => {};
  const sender = createSender(deps, (tap) => tapListener(tap));

  /** Sends a notification, and tries again after each delay while the failure may be temporary. */
  async function deliver(target: NotifyTarget, notification: Notification, outdated: AbortSignal, thread?: Thread) {
    for (const delay of [...RETRY_AFTER_MS, undefined]) {
      stopping.signal.throwIfAborted();
      try {
        return await sender.send(target, { notification, thread, signal: withTimeout(stopping.signal, timeout) });
      } catch (error) {
        if (delay === undefined || !(error instanceof NotDelivered && error.isTemporary)) throw error;
        await sleep(delay, undefined, { signal: outdated });
      }
    }
  }

  function start(target: NotifyTarget, notification: Notification, thread?: Thread): void {
    const giveUp = (why: string) =>
      deps.log.error(
        { event: "notify_failed", seq: notification.seq },
        `no notification was sent to ${nameOfTarget(target)}: ${why}`,
      );
    const address = addressOf(target);
    const others = [...pending].filter((other) => other.address === address);
    const alike = others.filter((other) => classOf(other.notification) === classOf(notification));
    if (alike.length >= MAX_PENDING[classOf(notification)]) {
      giveUp("too many are waiting");
      return;
    }

    // A thread's notifications arrive in order, or old buttons could take the place of the news that their hold has ended.
    const earlier = others.filter(({ threadId }) => thread && threadId === thread.id);
    for (const other of earlier) other.outdated.abort();
    const outdated = new AbortController();
    const done = Promise.all(earlier.map((other) => other.done))
      .then(() => deliver(target, notification, outdated.signal, thread))
      .catch((error) => {
        const fix = error instanceof NotDelivered ? `. ${error.fix}` : "";
        if (!outdated.signal.aborted) giveUp(messageOf(error) + fix);
      })
      .finally(() => pending.delete(entry));
    const entry: Pending = { address, notification, threadId: thread?.id, outdated, done };
    pending.add(entry);
  }

  return {
    send(notification, targets, thread) {
      if (stopping.signal.aborted) return;
      for (const target of targets) if (takes(target, notification)) start(target, notification, thread);
    },

    onTap(listener, targets) {
      tapListener = listener;
      for (const target of targets) if ("home_assistant" in target && target.owner) sender.connect(target);
    },

    async flush(seconds) {
      const sent = Promise.all([...pending].map(({ done }) => done));
      await Promise.race([sent, sleep(seconds * 1000, undefined, { ref: false })]);
    },

    stop() {
      stopping.abort();
      for (const { outdated } of pending) outdated.abort();
      sender.stop();
    },
  };
}
