// What gives a command its authority, or takes it away: leases, facts and the freeze.
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { createFacts, type Facts, type FactsDeps } from "./facts.ts";
import { createFreeze, type Freeze } from "./freeze.ts";
import { createLeases, type Leases } from "./leases.ts";
import { observationHandlers } from "./observations.ts";

export { freezeHandlers } from "./freeze.ts";

export interface Authority {
  facts: Facts;
  leases: Leases;
  freeze: Freeze;
  handlers: Leases["handlers"] & Handlers<"observe" | "sensor.report">;
}

export function createAuthority(context: GatewayContext, deps: FactsDeps): Authority {
  const facts = createFacts(context, deps);
  const leases = createLeases(context);
  const handlers = { ...observationHandlers(context, facts), ...leases.handlers };
  return { facts, leases, freeze: createFreeze(context), handlers };
}
