// Tells owners about holds and alerts, through ntfy or a webhook.
// It gives up after a few attempts, since the audit trail keeps every hold and alert anyway.
import { setTimeout as sleep } from "node:timers/promises";
import type { Notification } from "../../core/audit/notification.ts";
import { messageOf } from "../../core/base/errors.ts";
import type { Seconds } from "../../core/base/time.ts";
import { withTimeout } from "../../core/base/timeout.ts";
import type { NotifyTarget } from "../../core/config/notify.ts";
import type { Log } from "../../core/ports/log.ts";
import type { Notifier } from "../../core/ports/notifier.ts";
import type { ReadSecret } from "../../core/ports/secrets.ts";

const RETRY_AFTER_MS = [1000, 5000, 30_000];
/**
 * The most notifications that may be pending for one target, so that a target that hangs cannot use up our sockets.
 * The limit for holds is lower, which leaves room for alerts.
 */
const MAX_PENDING = { hold: 25, digest: 25, alert: 50 };

const NTFY_PRIORITY = { low: "low", normal: "default", high: "high" };
const NTFY_TAG = { hold: "key", alert: "warning", digest: "house" };

const urlOf = (target: NotifyTarget) => ("webhook" in target ? target.webhook : target.ntfy);

/** A header can hold only ASCII. ntfy reads any other text, such as a device's label, in the encoding of RFC 2047. */
const asHeader = (text: string) =>
  /^[ -~]*$/.test(text) ? text : `=?UTF-8?B?${Buffer.from(text).toString("base64")}?=`;

function requestFor(
  target: NotifyTarget,
  notification: Notification,
): { headers: Record<string, string>; body: string } {
  if ("webhook" in target)
    return { headers: { "content-type": "application/json" }, body: JSON.stringify(notification) };
  const { event, priority, title, message } = notification;
  return {
    headers: { title: asHeader(title), priority: NTFY_PRIORITY[priority], tags: NTFY_TAG[event] },
    body: message,
  };
}

export function createNotifier(readSecret: ReadSecret, log: Log, timeout: Seconds = 10): Notifier {
  const stopping = new AbortController();
  /** By URL: how many notifications are being sent, or are waiting to be tried again. */
  const pending = new Map<string, number>();
  const addPending = (url: string, change: number) => pending.set(url, (pending.get(url) ?? 0) + change);

  /** Posts a notification to one target, and tries again after each delay while the failure may be temporary. */
  async function deliver(
    target: NotifyTarget,
    notification: Notification,
    [delay, ...laterDelays] = RETRY_AFTER_MS,
  ): Promise<void> {
    const url = urlOf(target);
    const { headers, body } = requestFor(target, notification);
    const token = readSecret(target.token_file, target.token_env);
    const status = await fetch(url, {
      method: "POST",
      headers: { ...headers, ...(token && { authorization: `Bearer ${token}` }) },
      body,
      redirect: "manual",
      signal: withTimeout(stopping.signal, timeout),
    }).then(
      async (response) => (await response.body?.cancel()) ?? response.status,
      () => undefined,
    );
    if (status !== undefined && status < 300) return;

    const isTemporary = status === undefined || status === 429 || status >= 500;
    // The error names only the server, because a topic or a webhook's path is often its only secret.
    if (!isTemporary || delay === undefined)
      throw new Error(`${new URL(url).host} ${status ? `answered ${status}` : "did not answer"}`);
    await sleep(delay, undefined, { signal: stopping.signal });
    return deliver(target, notification, laterDelays);
  }

  return {
    send(notification, targets) {
      const { event, seq } = notification;
      const giveUp = (why: string) => log.error({ event: "notify_failed", seq }, `no notification was sent: ${why}`);
      for (const target of targets.filter(({ events }) => events.includes(event))) {
        const url = urlOf(target);
        if ((pending.get(url) ?? 0) >= MAX_PENDING[event]) {
          giveUp(`too many are waiting for ${new URL(url).host}`);
          continue;
        }
        addPending(url, 1);
        void deliver(target, notification)
          .catch((error) => stopping.signal.aborted || giveUp(messageOf(error)))
          .finally(() => addPending(url, -1));
      }
    },
    stop: () => stopping.abort(),
  };
}
