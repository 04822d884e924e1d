// What is sent to an owner's phone. A webhook receives a `Notification` as it is, so its fields are public.
import type { Instant } from "../base/time.ts";
import type { NotifyEvent } from "../config/notify.ts";

/** How loudly a phone announces a notification. `low` makes no sound, and `high` asks for attention at once. */
export const PRIORITIES = ["low", "normal", "high"] as const;

export type Priority = (typeof PRIORITIES)[number];

/** How a hold has ended. `withdrawn` covers every end that is neither an owner's answer nor the time running out. */
export type HoldEnd = "approved" | "rejected" | "expired" | "withdrawn";

export interface Notification {
  /** A `hold_update` follows a `hold`, and takes its place on the phone. */
  event: NotifyEvent | "hold_update" | "test";
  priority: Priority;
  title: string;
  message: string;
  at: Instant;
  /** The `seq` of the audit row, if the notification is about one. */
  seq?: number;
  cause?: string;
  subject?: string;
  approval_id?: string;
  status?: "waiting" | HoldEnd;
  /** The owner as whom the two URLs answer. */
  owner?: string;
  approve_url?: string;
  reject_url?: string;
}
