import { summarise } from "../../../core/audit/summary.ts";
import type { WorldSnapshot } from "../../../core/authorization/world.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { DeviceStates } from "../devices/device-state.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { SkillRegistry } from "../skills/registry.ts";
import type { StateMachines } from "../skills/state-machines.ts";
import type { Facts } from "./facts.ts";
import type { Leases } from "./leases.ts";

interface Witnesses {
  facts: Facts;
  devices: DeviceStates;
  leases: Leases;
  skills: SkillRegistry;
  machines: StateMachines;
}

/** Gathers what the other parts know into the one view that a decision reads. */
export function createWorld(
  { store, journal, clock, config }: GatewayContext,
  { facts, devices, leases, skills, machines }: Witnesses,
) {
  const frozenBy = () => store.settings.get("frozen_by");
  const isFrozen = () => frozenBy() !== undefined;

  const now = (): WorldSnapshot => ({
    owners: config().owners,
    frozenBy: frozenBy(),
    policyFor: skills.policyFor,
    fact: facts.get,
    reports: facts.reports,
    skillState: (action) => machines.stateOf(skills.ownerOf(action)),
    contractFailures: skills.contractFailures,
    deviceState: devices.state,
    staleDeviceState: devices.staleState,
    lease: store.leases.get,
    leasesOf: store.leases.of,
    lastClaimOf: store.lastClaims.get,
    ...leases.moment(),
  });

  const handlers: Handlers<"hello" | "state" | "freeze" | "thaw"> = {
    hello: (_, caller) => ({ ...caller, now: clock.now() }),
    state: () => ({ now: clock.now(), frozen: isFrozen(), facts: facts.list(), devices: devices.list() }),

    freeze: ({ reason }, caller) =>
      journal.writeUrgently("synced", () => {
        store.settings.put("frozen_by", caller.id);
        journal.record({ kind: "frozen", actor: caller.id, reason });
        return { frozen: true };
      }),

    thaw: (_, caller) =>
      journal.write("synced", () => {
        if (isFrozen()) journal.record({ kind: "thawed", actor: caller.id });
        store.settings.delete("frozen_by");
        return { frozen: false };
      }),
  };

  /** The audit row that began the present freeze, in words. */
  function whyFrozen(): string | undefined {
    if (!isFrozen()) return undefined;
    const causes = (["frozen", "restored"] as const).flatMap((kind) => store.audit.list({ kind, limit: 1 }));
    const cause = causes.sort((a, b) => a.seq - b.seq).at(-1);
    return cause && summarise(cause);
  }

  return { handlers, now, isFrozen, whyFrozen };
}
