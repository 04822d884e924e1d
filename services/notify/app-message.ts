// What Home Assistant's app is sent, and how its taps are read.
import type { Priority } from "../../core/audit/notification.ts";
import type { Choice } from "../../core/ports/answers.ts";
import { buttonsOf, clipBytes, type Delivery } from "./delivery.ts";

/** Apple's and Google's push services carry 4096 bytes, with the buttons and Home Assistant's own fields. */
const MAX_MESSAGE_BYTES = 2500;

/** Android reads `channel`, `importance`, `priority` and `ttl`. It fixes a channel's importance at first use. iOS reads `push`. */
const LOUDNESS: Record<Priority, object> = {
  low: { channel: "Skillguard (quiet)", importance: "low", push: { "interruption-level": "passive" } },
  normal: { channel: "Skillguard", importance: "default" },
  high: { channel: "Skillguard (urgent)", importance: "high", push: { "interruption-level": "time-sensitive" } },
};

/** Without this, a sleeping Android phone may get a message only when it next wakes. */
const AT_ONCE = { priority: "high", ttl: 0 };

/**
 * Builds the data of a call to a phone's notify action.
 * If the gateway cannot hear taps, each button opens its answer link in the phone's browser instead.
 */
export function appMessage({ notification, thread }: Delivery, hearsTaps: boolean): object {
  const { title, priority } = notification;
  const actions = buttonsOf(notification).map(({ choice, label, url }) => ({
    title: label,
    ...(hearsTaps ? { action: `skillguard_${choice}_${thread?.token}` } : { action: "URI", uri: url }),
    ...(choice === "approve" ? { authenticationRequired: true } : { destructive: true }),
  }));
  // The app takes some single words, such as `clear_notification`, as commands. An adapter words its own alerts.
  const message = clipBytes(notification.message.replace(/^\w+$/, "$&."), MAX_MESSAGE_BYTES);
  const isUrgent = priority === "high" || thread !== undefined;
  const data = { ...LOUDNESS[priority], ...(isUrgent && AT_ONCE), tag: thread?.id };
  return { title, message, data: actions.length > 0 ? { ...data, actions } : data };
}

/** Reads the action of a tap. Returns undefined for the buttons of other programs. */
export function parseAction(action: unknown): { choice: Choice; token: string } | undefined {
  const [, choice, token] = /^skillguard_(approve|reject)_(\w{1,100})$/.exec(String(action).toLowerCase()) ?? [];
  return token ? { choice: choice === "approve" ? "approve" : "reject", token } : undefined;
}
