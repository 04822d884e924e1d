// Words an alert for an owner's phone.
import { withoutAgentsText } from "../audit/agents-text.ts";
import type { Alert } from "../audit/alert.ts";
import type { AuditEntry } from "../audit/events.ts";
import type { Notification, Priority } from "../audit/notification.ts";
import { formatLocalTime, localTime } from "../base/calendar.ts";
import { type Display, nameOf } from "../base/labels.ts";
import { printable } from "../base/text.ts";
import type { Config } from "../config/resolve.ts";
import type { AlertMessage } from "./folding.ts";

/** The audit row of an alert that is not muted. */
export type AudibleAlert = Extract<AuditEntry, { kind: "alert" }> & { priority: Priority };

/** Returns an alert's reason without anything that an agent wrote. The audit row keeps the whole reason. */
export function reasonForPhone(
  { cause, reason }: Alert,
  facts: Parameters<typeof withoutAgentsText>[1],
  config: Config,
): string {
  // What follows the colon is the host's own error, which can name any file in the agent's workspace.
  if (cause === "snapshot_failed") return reason.replace(/: .*/s, ". To see why: skillguard audit list --kind alert");
  return withoutAgentsText(reason, facts, config);
}

/** An alert about a sensor is shown under the label of the sensor's fact. */
function displayFor(subject: string, { devices, sensors, facts }: Config): Display | undefined {
  return devices.get(subject) ?? facts.get(sensors.get(subject)?.fact ?? subject);
}

/** Says when the alerts that had to wait were raised. */
function describeFold({ alert, folded }: AlertMessage<AudibleAlert>, { timezone }: Config): string {
  const timeOf = ({ at }: AudibleAlert) => formatLocalTime(localTime(at, timezone));
  if (!folded) return "";
  if (folded.count === 1) return `\nThis happened on ${timeOf(alert)}.`;
  return `\nThis is the last of ${folded.count} such alerts, from ${timeOf(folded.first)} to ${timeOf(alert)}.`;
}

export function notificationOf(due: AlertMessage<AudibleAlert>, config: Config): Notification {
  const { at, seq, cause, subject, reason, priority } = due.alert;
  const title = printable(`Skillguard: ${nameOf(subject, displayFor(subject, config))}`);
  const message = printable(reason) + describeFold(due, config);
  return { event: "alert", priority, title, message, at, seq, cause, subject };
}

/** Puts an alert's time before its message, so that an owner does not take a late alert for a new one. */
export function asLate(notification: Notification, timezone: string | undefined): Notification {
  const time = formatLocalTime(localTime(notification.at, timezone));
  return {
    ...notification,
    message: `This alert is from ${time}, and could not be delivered sooner.\n${notification.message}`,
  };
}
