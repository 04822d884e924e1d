import { z } from "zod";
import { formatLocalTime, localTime, withinHours } from "../base/calendar.ts";
import { clip, formatList } from "../base/text.ts";
import { formatDuration, type Instant } from "../base/time.ts";
import type { Command } from "../tasks/task.ts";

export const Lease = z.object({
  id: z.string(),
  issuer: z.string(),
  grantee: z.string(),
  scope: z.array(z.string()),
  base_commit: z.string(),
  granted_at: z.number(),
  expires_at: z.number(),
  uses_left: z.number().optional(),
  hours: z.array(z.string()).optional(),
  revoked_at: z.number().optional(),
  /** The boot of the machine during which it was granted. */
  boot: z.string(),
});

export type Lease = z.infer<typeof Lease>;

export const LeaseStatus = z.enum(["active", "revoked", "superseded", "expired", "spent", "waiting", "off_hours"]);
export type LeaseStatus = z.infer<typeof LeaseStatus>;

/** All that decides whether a lease is alive. */
export interface LeaseContext {
  now: Instant;
  commit: string;
  boot: string;
  clockSynchronised: boolean;
  timezone: string | undefined;
}

export function leaseStatus(lease: Lease, moment: LeaseContext): LeaseStatus {
  if (lease.revoked_at !== undefined) return "revoked";
  if (lease.base_commit !== moment.commit) return "superseded";
  if (lease.uses_left === 0) return "spent";
  if (moment.now >= lease.expires_at) return "expired";
  // A wrong clock still measures time since the grant, but only within one boot, and never the time of day.
  if (!moment.clockSynchronised && (lease.boot !== moment.boot || lease.hours)) return "waiting";
  if (lease.hours?.every((hours) => !withinHours(hours, localTime(moment.now, moment.timezone)))) return "off_hours";
  return "active";
}

/** Whether the lease will never admit anything again. */
export function hasEnded(status: LeaseStatus): boolean {
  return status !== "active" && status !== "waiting" && status !== "off_hours";
}

const WHY_NOT: Record<Exclude<LeaseStatus, "active">, (lease: Lease, moment: LeaseContext) => string> = {
  revoked: () => "was revoked",
  superseded: () => "was superseded when an owner revoked all leases",
  spent: () => "has no uses left",
  expired: (lease, { now }) => `expired ${formatDuration(now - lease.expires_at)} ago`,
  waiting: () => "is waiting for the gateway's clock to synchronise",
  off_hours: ({ hours = [] }, { now, timezone }) =>
    `is good only ${formatList(hours, "and")}, and it is ${formatLocalTime(localTime(now, timezone))}`,
};

/** Why this lease cannot admit this command, whatever the policy says. Empty if it can. */
export function leaseFaults(lease: Lease, { sender, action }: Command, moment: LeaseContext): string[] {
  if (lease.grantee !== sender) return [`belongs to ${lease.grantee}, not ${sender}`];
  const status = leaseStatus(lease, moment);
  return [
    ...(lease.scope.includes(action) ? [] : [`covers ${clip(formatList(lease.scope, "and"), 120)} but not ${action}`]),
    ...(status === "active" ? [] : [WHY_NOT[status](lease, moment)]),
  ];
}

/** The order in which to try leases: keep counted uses for when nothing else will do, then use what ends first. */
export function cheapestFirst(a: Lease, b: Lease): number {
  return Number(a.uses_left !== undefined) - Number(b.uses_left !== undefined) || a.expires_at - b.expires_at;
}
