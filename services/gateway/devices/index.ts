// Device commands once they are in an inbox: claims, outcomes, the devices' states and their safety moves.
// Start reading at claims.ts.
import type { WorldSnapshot } from "../../../core/authorization/world.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { Authority } from "../authority/index.ts";
import type { Outgoing } from "../messaging/index.ts";
import type { Roster } from "../principals/roster.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { StateMachines } from "../skills/state-machines.ts";
import { adapterHandlers } from "./adapter-heartbeats.ts";
import { createAdapterRuns } from "./adapter-runs.ts";
import { claimHandlers } from "./claims.ts";
import { createDeviceStates, type DeviceStates } from "./device-state.ts";
import { createOutcomes, type Outcomes } from "./outcomes.ts";
import { reportHandlers } from "./reports.ts";
import { createSafety, type Safety } from "./safety.ts";
import { createSpendingRecords, type SpendingRecords } from "./spending.ts";

export interface Devices {
  states: DeviceStates;
  outcomes: Outcomes;
  spending: SpendingRecords;
  safety: Safety;
  handlers: Handlers<"claim" | "result" | "device.report" | "device.safety_move" | "adapter.heartbeat">;
}

interface Deps extends Pick<Authority, "facts" | "leases">, Pick<Outgoing, "deliveries" | "internalCommands"> {
  world(): WorldSnapshot;
  roster: Roster;
  alerts: Alerts;
  machines: StateMachines;
}

export function createDevices(context: GatewayContext, deps: Deps): Devices {
  const { facts, alerts, internalCommands } = deps;
  const states = createDeviceStates(context, deps.roster);
  const spending = createSpendingRecords(context, deps.world);
  const outcomes = createOutcomes(context, { ...deps, states });
  const runs = createAdapterRuns(context, alerts);
  const safety = createSafety(context, { states, facts, runs, internalCommands, alerts });
  return {
    states,
    outcomes,
    spending,
    safety,
    handlers: {
      ...claimHandlers(context, { ...deps, states, outcomes, safety, spending }),
      ...reportHandlers(context, { states, outcomes, safety, spending, alerts, machines: deps.machines }),
      ...adapterHandlers(context, { runs, states, safety }),
    },
  };
}
