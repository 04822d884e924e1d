import { canonical } from "../base/json.ts";
import { type Display, deviceIn, formatValues, labelledAction, nameOf } from "../base/labels.ts";
import { clip, printable } from "../base/text.ts";
import type { Instant } from "../base/time.ts";
import type { NotifyEvent } from "../config/notify.ts";
import type { Config } from "../config/resolve.ts";
import type { AuditEntry } from "./events.ts";

type Labels = Pick<Config, "devices" | "sensors" | "facts">;

/** How loudly a phone announces a notification. `low` makes no sound, and `high` asks for attention at once. */
export const PRIORITIES = ["low", "normal", "high"] as const;

export type Priority = (typeof PRIORITIES)[number];

export interface Notification {
  event: NotifyEvent;
  priority: Priority;
  title: string;
  message: string;
  at: Instant;
  /** The `seq` of the audit row, if the notification is about one. */
  seq?: number;
  approval_id?: string;
  cause?: string;
  subject?: string;
}

/** An alert about a sensor is shown under the label of the sensor's fact. */
function displayFor(subject: string, { devices, sensors, facts }: Labels): Display | undefined {
  return devices.get(subject) ?? facts.get(sensors.get(subject)?.fact ?? subject);
}

/**
 * Words an alert or a hold for an owner's phone. Other rows give no notification.
 * An agent's note is left out: on a lock screen, "your sister says yes" would look like Skillguard's own words.
 */
export function notificationOf(entry: AuditEntry, config?: Labels): Notification | undefined {
  const { at, seq } = entry;
  if (entry.kind === "alert") {
    const { cause, subject, reason } = entry;
    const title = printable(`Skillguard: ${nameOf(subject, config && displayFor(subject, config))}`);
    return { event: "alert", priority: "high", title, message: printable(reason), at, seq, cause, subject };
  }
  if (entry.kind !== "held") return undefined;
  const { actor, approval_id, action, args = {}, origin_id = actor } = entry;
  const device = config && deviceIn(action, config.devices);
  const values = device ? formatValues(args, device) : canonical(args);
  const details = Object.keys(args).length > 0 ? ` with ${clip(values, 200)}` : "";
  const asked = `${actor} asks for ${labelledAction(action, device)}${details}${origin_id === actor ? "" : `, on behalf of ${origin_id}`}.`;
  const message = `${printable(asked)}\nTo allow it: skillguard approval approve ${approval_id}`;
  return { event: "hold", priority: "high", title: "Skillguard: approval needed", message, at, seq, approval_id };
}
