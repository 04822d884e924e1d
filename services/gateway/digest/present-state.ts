import { standingAlerts } from "../../../core/alerts/rules.ts";
import { subjectsOf } from "../../../core/alerts/subjects.ts";
import { hasEnded, leaseStatus } from "../../../core/authorization/lease.ts";
import type { PresentState } from "../../../core/digest/present.ts";
import type { Hold } from "../../../core/protocol/operations/approvals.ts";
import type { Authority } from "../authority/index.ts";
import type { DeviceStates } from "../devices/device-state.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { SkillRegistry } from "../skills/registry.ts";

export interface PresentSources extends Pick<Authority, "facts" | "leases" | "freeze"> {
  states: Pick<DeviceStates, "state" | "staleState">;
  registry: Pick<SkillRegistry, "all">;
  holds(): Hold[];
}

/** Gathers what the features know of the home as it is now, for the digest. */
export function presentState({ store, config }: GatewayContext, sources: PresentSources): PresentState {
  const { facts, leases, freeze, states, registry, holds } = sources;
  const leaseContext = leases.context();
  const factsFrom = (id: string) =>
    [...config().facts].flatMap(([name, fact]) => (fact.sources.includes(id) ? name : []));
  const silent = subjectsOf("sensor_silent", config(), []).filter(facts.isUnheard);

  return {
    alerts: standingAlerts(config(), facts.get),
    isFrozen: freeze.isFrozen(),
    suspended: [...store.suspensions.all().keys()],
    brokenSkills: registry.all().flatMap(({ name, problems }) => (problems.length > 0 ? name : [])),
    devices: [...config().devices.keys()].map((id) => ({
      id,
      state: states.state(id) ?? "unknown",
      staleState: states.staleState(id),
    })),
    silentSensors: silent.map((id) => ({ id, facts: factsFrom(id) })),
    holds: holds(),
    leases: store.leases.all().filter((lease) => !hasEnded(leaseStatus(lease, leaseContext))),
  };
}
