// Tells owners of holds and alerts, through ntfy or a webhook. The audit trail is the record, so this may give up.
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
/** For each target, so that one that hangs cannot use up the gateway's sockets. Holds leave room for alerts. */
const MAX_UNDERWAY = { hold: 25, alert: 50 };

function requestFor(
  target: NotifyTarget,
  notification: Notification,
): { url: string; headers: Record<string, string>; body: string } {
  if ("webhook" in target)
    return { url: target.webhook, headers: { "content-type": "application/json" }, body: JSON.stringify(notification) };
  const { event, title, message } = notification;
  return {
    url: target.ntfy,
    headers: { title, priority: "high", tags: event === "hold" ? "key" : "warning" },
    body: message,
  };
}

export function createNotifier(readSecret: ReadSecret, log: Log, timeout: Seconds = 10): Notifier {
  const stopping = new AbortController();
  /** By URL: how many notifications are being sent, or are waiting to be tried again. */
  const underway = new Map<string, number>();
  const count = (url: string, change: number) => underway.set(url, (underway.get(url) ?? 0) + change);

  async function deliver(
    target: NotifyTarget,
    notification: Notification,
    [wait, ...later] = RETRY_AFTER_MS,
  ): Promise<void> {
    const { url, headers, body } = requestFor(target, notification);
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

    const mayMend = status === undefined || status === 429 || status >= 500;
    // Only the host is named, because a topic or a webhook's path is often its only secret.
    if (!mayMend || wait === undefined)
      throw new Error(`${new URL(url).host} ${status ? `answered ${status}` : "did not answer"}`);
    await sleep(wait, undefined, { signal: stopping.signal });
    return deliver(target, notification, later);
  }

  return {
    send(notification, targets) {
      const { event, seq } = notification;
      const giveUp = (why: string) => log.error({ event: "notify_failed", seq }, `no notification was sent: ${why}`);
      for (const target of targets.filter(({ events }) => events.includes(event))) {
        const url = "webhook" in target ? target.webhook : target.ntfy;
        if ((underway.get(url) ?? 0) >= MAX_UNDERWAY[event]) {
          giveUp(`too many are waiting for ${new URL(url).host}`);
          continue;
        }
        count(url, 1);
        void deliver(target, notification)
          .catch((error) => stopping.signal.aborted || giveUp(messageOf(error)))
          .finally(() => count(url, -1));
      }
    },
    stop: () => stopping.abort(),
  };
}
