// What the parts of the Access view share: the gateway's answer, and the words for a lease's times.
import type { DeviceNames } from "../../core/base/action-words.ts";
import { formatCount } from "../../core/base/text.ts";
import { describeHours } from "../../core/base/weekly-hours.ts";
import type { Output } from "../../core/protocol/operations/index.ts";
import { formatTime } from "./format.ts";
import type { Home } from "./live.ts";

export type Access = Output<"access.list">;
export type AgentAccess = Access["agents"][number];
export type Lease = Access["ended_leases"][number];

export function deviceNames({ devices }: Home, access: Access | undefined): Required<DeviceNames> {
  return {
    devices: new Map(devices.map((device) => [device.id, device])),
    groups: new Map(access?.groups.map(({ name, members }) => [name, members])),
  };
}

/** Counts an agent's leases that have not ended. */
export const leaseCount = ({ leases, older_leases }: AgentAccess) => leases.length + (older_leases?.count ?? 0);

/** Words when a lease starts and ends, as in "Lease from Fri 5 Mar, 15:00 until Mon 8 Mar, 11:00". */
export function describePeriod({ status, starts_at = 0, expires_at }: Lease): string {
  const isAhead = status === "not_started" || (status === "waiting" && starts_at > 0);
  return isAhead
    ? `Lease from ${formatTime(starts_at)} until ${formatTime(expires_at)}`
    : `Lease until ${formatTime(expires_at)}`;
}

/** Words a lease's hours and uses, and who granted it. */
export function describeLimits({ hours, uses_left, issuer }: Lease): string {
  const uses = uses_left !== undefined && `${formatCount(uses_left, "use")} left`;
  return [hours && describeHours(hours), uses, `Granted by ${issuer}`].filter(Boolean).join(" · ");
}

const ENDINGS = { expired: "Expired", spent: "Used up", revoked: "Revoked", superseded: "Revoked with all leases" };

/** Words why and when a lease ended, as in "Revoked by alex · 15:04". */
export function describeEnd({ ended }: Lease): string {
  if (!ended) return "";
  const { why, by, at, reason } = ended;
  const how = `${ENDINGS[why]}${by ? ` by ${by}` : ""}${reason ? `, because ${reason}` : ""}`;
  return at === undefined ? how : `${how} · ${formatTime(at)}`;
}
