// What is sent to an owner's phone. A webhook receives a `Notification` as it is, so its fields are public.
import { type Display, nameOf } from "../base/labels.ts";
import { printable } from "../base/text.ts";
import type { Instant } from "../base/time.ts";
import type { NotifyEvent } from "../config/notify.ts";
import type { Config } from "../config/resolve.ts";
import type { AuditEntry } from "./events.ts";

type Labels = Pick<Config, "devices" | "sensors" | "facts">;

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

/** An alert about a sensor is shown under the label of the sensor's fact. */
function displayFor(subject: string, { devices, sensors, facts }: Labels): Display | undefined {
  return devices.get(subject) ?? facts.get(sensors.get(subject)?.fact ?? subject);
}

/** Words an alert for an owner's phone. Other rows give no notification. */
export function notificationOf(entry: AuditEntry, config?: Labels): Notification | undefined {
  if (entry.kind !== "alert") return undefined;
  const { at, seq, cause, subject, reason } = entry;
  const title = printable(`Skillguard: ${nameOf(subject, config && displayFor(subject, config))}`);
  return { event: "alert", priority: "high", title, message: printable(reason), at, seq, cause, subject };
}
