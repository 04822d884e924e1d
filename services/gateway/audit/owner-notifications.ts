// Decides which holds and alerts are passed on to the owners.
// Every alert is passed on. Holds have budgets, because agents cause them at will and push services limit what they will carry:
// ntfy.sh takes 250 messages a day from one address, and 60 at once.

import { notificationOf } from "../../../core/audit/notification.ts";
import { DAY, MINUTE, type Seconds } from "../../../core/base/time.ts";
import type { NotifyTarget } from "../../../core/config/notify.ts";
import type { Notifier } from "../../../core/ports/notifier.ts";
import { MAX_HOLDS } from "../../../core/tasks/holds.ts";
import type { GatewayContext } from "../runtime/context.ts";

/** How many messages about holds may be sent within a sliding window. One sender cannot use up all the others' room. */
const HOLD_BUDGETS = [
  { within: 5 * MINUTE, total: 30, perSender: MAX_HOLDS },
  { within: DAY, total: 100, perSender: 50 },
];

const LAST_FOR_NOW = "Further requests may not be announced for a while. To see them: skillguard approval list";

/** How many messages one hold costs the server that gets the most. Topics on one ntfy server share its limits. */
function costOfHold(targets: NotifyTarget[]): number {
  const servers = targets.flatMap((target) =>
    "ntfy" in target && target.events.includes("hold") ? [new URL(target.ntfy).host] : [],
  );
  return Math.max(1, ...servers.map((server) => servers.filter((other) => other === server).length));
}

/** Starts passing new alerts and holds to the notifier. */
export function notifyOwners(...[context, notifier]: Parameters<typeof announceHolds>): void {
  announceHolds(context, notifier);
  context.journal.listen((entry) => {
    const notification = entry.kind === "alert" && notificationOf(entry, context.config());
    if (notification) notifier.send(notification, context.config().notify);
  });
}

/** Starts passing new holds to the notifier. */
export function announceHolds(
  { journal, clock, log, config }: Pick<GatewayContext, "journal" | "clock" | "log" | "config">,
  notifier: Pick<Notifier, "send">,
): void {
  /** The holds that were announced in the last day, with their times on the monotonic clock. */
  let announced: { sender: string; at: Seconds }[] = [];

  function hasRoomFor(sender: string): boolean {
    const cost = costOfHold(config().notify);
    return HOLD_BUDGETS.every(({ within, total, perSender }) => {
      const recent = announced.filter(({ at }) => clock.monotonic() - at < within);
      const own = recent.filter((hold) => hold.sender === sender);
      return recent.length === 0 || ((recent.length + 1) * cost <= total && (own.length + 1) * cost <= perSender);
    });
  }

  journal.listen((entry) => {
    const targets = config().notify;
    const notification = targets.length > 0 ? notificationOf(entry, config()) : undefined;
    if (notification?.event !== "hold") return;

    const { actor: sender, seq } = entry;
    if (!hasRoomFor(sender))
      return log.warn(
        { event: "notify_skipped", seq },
        `${sender}'s hold was not announced: too many have been lately`,
      );
    const now = clock.monotonic();
    announced = [...announced.filter(({ at }) => now - at < DAY), { sender, at: now }];
    const message = hasRoomFor(sender) ? notification.message : `${notification.message}\n${LAST_FOR_NOW}`;
    notifier.send({ ...notification, message }, targets);
  });
}
