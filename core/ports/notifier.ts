import type { Notification } from "../audit/notification.ts";
import type { NotifyTarget } from "../config/notify.ts";

export interface Notifier {
  /** Starts sending a notification. It returns at once and never throws, so that no decision waits for a phone. */
  send(notification: Notification, targets: NotifyTarget[]): void;
  stop(): void;
}
