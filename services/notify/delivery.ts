// What the three kinds of target have in common.
import type { Notification } from "../../core/audit/notification.ts";
import type { Thread } from "../../core/ports/notifier.ts";

/** One attempt to deliver one notification. */
export interface Delivery {
  notification: Notification;
  thread?: Thread;
  signal: AbortSignal;
}

/** A notification that did not arrive. Its message and its `fix` hold no topic, path or token. */
export class NotDelivered extends Error {
  /** What an owner can do about it. */
  readonly fix: string;
  /** Whether another attempt may succeed. */
  readonly isTemporary: boolean;

  constructor(message: string, fix: string, isTemporary = false) {
    super(message);
    this.fix = fix;
    this.isTemporary = isTemporary;
  }
}

/** Shortens text to at most this many bytes of UTF-8, between two characters. */
export function clipBytes(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes - Buffer.byteLength("…")));
  return `${text.slice(0, read)}…`;
}

/** Lists the buttons of a notification. */
export function buttonsOf({ approve_url, reject_url }: Notification) {
  const buttons = [
    { choice: "approve", label: "Approve", url: approve_url },
    { choice: "reject", label: "Reject", url: reject_url },
  ] as const;
  return buttons.filter(({ url }) => url !== undefined);
}
