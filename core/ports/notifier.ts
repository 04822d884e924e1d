import type { Notification } from "../audit/notification.ts";
import type { Seconds } from "../base/time.ts";
import type { NotifyTarget } from "../config/notify.ts";
import type { Choice } from "./answers.ts";

/** Ties together the notifications about one hold. Each takes the place of the one before it on the phone. */
export interface Thread {
  id: string;
  /** The token in the notification's URLs. Home Assistant's app sends it back with a tap. */
  token?: string;
}

/** A tap on a button in Home Assistant's app. */
export interface Tap {
  token: string;
  choice: Choice;
  /** The targets whose phones can belong to the Home Assistant user who tapped. */
  from: NotifyTarget[];
}

export interface Notifier {
  /**
   * Starts sending a notification to those of the targets that take its event.
   * It returns at once and never throws, so that no decision waits for a phone.
   */
  send(notification: Notification, targets: NotifyTarget[], thread?: Thread): void;
  /** Starts listening for taps on these targets' phones, and on each phone that is sent a notification later. */
  onTap(listener: (tap: Tap) => void, targets: NotifyTarget[]): void;
  /** Resolves when nothing is being sent, or else after `timeout`. */
  flush(timeout: Seconds): Promise<void>;
  stop(): void;
}
