// Sends notifications to ntfy, to Home Assistant's app and to webhooks, and hears the taps in that app.
// It keeps trying a high alert for a day. It gives up on anything else after a few attempts.
import { setTimeout as sleep } from "node:timers/promises";
import { asLate } from "../../core/alerts/notification.ts";
import type { Notification } from "../../core/audit/notification.ts";
import { messageOf } from "../../core/base/errors.ts";
import { DAY, MINUTE, type Seconds } from "../../core/base/time.ts";
import { withTimeout } from "../../core/base/timeout.ts";
import { addressOf, type NotifyTarget, nameOfTarget } from "../../core/config/notify.ts";
import type { Notifier, Tap, Thread } from "../../core/ports/notifier.ts";
import { NotDelivered } from "./delivery.ts";
import { createSender, type SenderDeps } from "./sender.ts";

const RETRY_AFTER: Seconds[] = [1, 5, 30];

/** A high alert goes on after those tries: each minute for a quarter of an hour, and then every five minutes for a day. */
const LATE_RETRY_AFTER: Seconds[] = [...Array(15).fill(MINUTE), ...Array(DAY / (5 * MINUTE)).fill(5 * MINUTE)];

/** Resolves after a delay, or rejects as soon as the signal is aborted. */
type Wait = (delay: Seconds, signal: AbortSignal) => Promise<void>;

const realWait: Wait = (delay, signal) => sleep(delay * 1000, undefined, { signal });

/** A notification that is being sent to one target, or is waiting to be tried again. */
interface Pending {
  target: NotifyTarget;
  notification: Notification;
  thread?: Thread;
  /** Whether this is a high alert whose first tries have all failed. */
  isLate?: boolean;
  /** Aborted when a later notification has taken this one's place. */
  outdated: AbortController;
  done?: Promise<void>;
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

const isTemporary = (error: unknown) => error instanceof NotDelivered && error.isTemporary;

const describeFailure = (error: unknown) => messageOf(error) + (error instanceof NotDelivered ? `. ${error.fix}` : "");

export function createNotifier(deps: SenderDeps, timeout: Seconds = 10, wait = realWait): Notifier {
  const stopping = new AbortController();
  const pending = new Set<Pending>();
  let tapListener = (_: Tap) => {};
  const sender = createSender(deps, (tap) => tapListener(tap));

  function attempt({ target, notification, thread }: Pending): Promise<void> {
    stopping.signal.throwIfAborted();
    return sender.send(target, { notification, thread, signal: withTimeout(stopping.signal, timeout) });
  }

  /** Tries a late alert again, on the target as the config now has it. An owner may have removed a target meanwhile. */
  function attemptLate(entry: Pending): Promise<void> {
    const { notify, timezone } = deps.config();
    const target = notify.find(
      (other) => addressOf(other) === addressOf(entry.target) && takes(other, entry.notification),
    );
    if (!target) throw new Error("the config no longer sends alerts there");
    return attempt({ ...entry, target, notification: asLate(entry.notification, timezone) });
  }

  /** Sends a notification, and tries again after each delay while the failure may be temporary. */
  async function deliver(entry: Pending): Promise<void> {
    const { target, notification, outdated } = entry;
    const delays = classOf(notification) === "highAlert" ? [...RETRY_AFTER, ...LATE_RETRY_AFTER] : RETRY_AFTER;
    for (const [retries, delay] of [...delays, undefined].entries()) {
      try {
        return await (entry.isLate ? attemptLate(entry) : attempt(entry));
      } catch (error) {
        if (delay === undefined || !isTemporary(error)) throw error;
        if (retries === RETRY_AFTER.length) {
          entry.isLate = true;
          const text = `a high alert has not reached ${nameOfTarget(target)}, and will be tried for a day`;
          deps.log.warn({ event: "notify_failed", seq: notification.seq }, `${text}: ${describeFailure(error)}`);
        }
        await wait(delay, outdated.signal);
      }
    }
  }

  function logGivingUp({ target, notification }: Pending, why: string): void {
    const text = `no notification was sent to ${nameOfTarget(target)}: ${why}`;
    deps.log.error({ event: "notify_failed", seq: notification.seq }, text);
  }

  /** Returns whether a new notification may be pending. A new high alert takes the place of the oldest late one. */
  function makeRoomFor(entry: Pending, others: Pending[]): boolean {
    const kind = classOf(entry.notification);
    const alike = others.filter((other) => classOf(other.notification) === kind);
    if (alike.length < MAX_PENDING[kind]) return true;
    const oldest = alike.find(({ isLate }) => isLate);
    logGivingUp(oldest ?? entry, "too many are waiting");
    oldest?.outdated.abort();
    return oldest !== undefined && pending.delete(oldest);
  }

  function start(target: NotifyTarget, notification: Notification, thread?: Thread): void {
    const entry: Pending = { target, notification, thread, outdated: new AbortController() };
    const others = [...pending].filter((other) => addressOf(other.target) === addressOf(target));
    if (!makeRoomFor(entry, others)) return;

    // A thread's notifications arrive in order, or old buttons could take the place of the news that their hold has ended.
    const earlier = others.filter((other) => thread && other.thread?.id === thread.id);
    for (const other of earlier) other.outdated.abort();
    entry.done = Promise.all(earlier.map((other) => other.done))
      .then(() => deliver(entry))
      .catch((error) => {
        if (!entry.outdated.signal.aborted) logGivingUp(entry, describeFailure(error));
      })
      .finally(() => pending.delete(entry));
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
