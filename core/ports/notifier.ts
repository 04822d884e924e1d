import type { Notification } from "../audit/notification.ts";
import type { NotifyTarget } from "../config/notify.ts";

export interface Notifier {
  /** It returns at once, and never throws: no decision waits for a phone. */
  send(notification: Notification, targets: NotifyTarget[]): void;
  stop(): void;
}
