import { canonical } from "../base/json.ts";
import { clip, printable } from "../base/text.ts";
import type { Instant } from "../base/time.ts";
import type { AuditEntry } from "./events.ts";

export interface Notification {
  event: "hold" | "alert";
  title: string;
  message: string;
  at: Instant;
  /** The `seq` of the audit row. */
  seq: number;
  approval_id?: string;
  cause?: string;
  subject?: string;
}

/**
 * Words an alert or a hold for an owner's phone. Other rows give no notification.
 * An agent's note is left out: on a lock screen, "your sister says yes" would look like Skillguard's own words.
 */
export function notificationOf(entry: AuditEntry): Notification | undefined {
  const { at, seq } = entry;
  if (entry.kind === "alert") {
    const { cause, subject, reason } = entry;
    return { event: "alert", title: `Skillguard: ${subject}`, message: printable(reason), at, seq, cause, subject };
  }
  if (entry.kind !== "held") return undefined;
  const { actor, approval_id, action, args = {}, origin_id = actor } = entry;
  const details = Object.keys(args).length > 0 ? ` with ${clip(canonical(args), 200)}` : "";
  const asked = `${actor} asks for ${action}${details}${origin_id === actor ? "" : `, on behalf of ${origin_id}`}.`;
  const message = `${printable(asked)}\nTo allow it: skillguard approval approve ${approval_id}`;
  return { event: "hold", title: "Skillguard: approval needed", message, at, seq, approval_id };
}
