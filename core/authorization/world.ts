import { localTime } from "../base/calendar.ts";
import { type Json, type JsonObject, readPath } from "../base/json.ts";
import type { Instant } from "../base/time.ts";
import type { CompiledPolicy } from "../policy/compile.ts";
import type { Exchange } from "../policy/contracts.ts";
import { below, splitFactPath } from "../policy/paths.ts";
import type { Failure } from "../tasks/task.ts";
import type { Lease, LeaseContext } from "./lease.ts";
import type { Observation } from "./observation.ts";

/** The evidence that the gateway holds at one moment. Nothing in it comes from the command being judged. */
export interface WorldSnapshot extends LeaseContext {
  owners: readonly string[];
  frozenBy: string | undefined;
  policyFor(action: string): CompiledPolicy | string | undefined;
  fact(name: string): Observation | undefined;
  /** By source: its latest dated report of a fact. */
  reports(fact: string): JsonObject;
  /** Of the Skill that an action belongs to. */
  skillState(action: string): string | undefined;
  contractFailures(exchange: Exchange): Failure[];
  deviceState(id: string): string | undefined;
  /** The last state that a device reported, if it is now unknown or offline. */
  staleDeviceState(id: string): string | undefined;
  lease(id: string): Lease | undefined;
  leasesOf(grantee: string): Lease[];
  lastClaimOf(action: string): Instant | undefined;
}

/** The value of a `state.` path, with `lease` bound as `state.lease`. */
export function readState(world: WorldSnapshot, lease: Lease | undefined, path: string): Json | undefined {
  if (path === "state.current_commit") return world.commit;

  const leaseKey = below("state.lease", path);
  if (leaseKey !== undefined) return readPath(lease, [leaseKey]);

  const device = below("state.devices", path);
  if (device !== undefined) return world.deviceState(device);

  const clockKey = below("state.clock", path);
  if (clockKey !== undefined) {
    return world.clockSynchronised ? readPath(localTime(world.now, world.timezone), [clockKey]) : undefined;
  }

  const { fact, aspect } = splitFactPath(path);
  return aspect === "per_source" ? world.reports(fact) : world.fact(fact)?.[aspect];
}
