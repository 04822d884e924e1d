// Where the commands of an agent with `sees` may go. Everything else in this folder only narrows what the agent is told.
import { leaseStatus } from "../authorization/lease.ts";
import type { Config } from "../config/resolve.ts";
import type { RoutedEnvelope } from "../protocol/envelope.ts";
import { route, type SendDecision } from "../tasks/routing/index.ts";
import type { RoutingContext } from "../tasks/routing/send-decision.ts";
import { knowsOf, sightOf } from "./sight.ts";

/**
 * Decides an envelope as `route` does. It also blocks a command to a device that its sender does not see, unless an
 * active lease covers the action. Otherwise the agent could find every device whose policy asks for no lease.
 */
export function routeInSight(envelope: RoutedEnvelope, context: RoutingContext): SendDecision {
  const { caller, config, world } = context;
  const sight = sightOf(caller.id, config, world.leasesOf);
  if (!sight) return route(envelope, context);

  const routed = route(envelope, { ...context, config: configForRouting(envelope, caller.id, config) });
  if (envelope.type !== "command" || routed.task?.kind !== "device") return routed;

  const { worker: device, command } = routed.task;
  const isLeased = sight.leases.some(
    (lease) => lease.scope.includes(command.action) && leaseStatus(lease, world) === "active",
  );
  if (isLeased || sight.devices.includes(device) || !config.devices.has(device)) return routed;
  const reason = `${device} is not in the sees of ${caller.id}, so ${caller.id} needs an active lease for ${command.action}`;
  return { ...routed, failed: [{ id: "sees", reason }, ...routed.failed] };
}

/**
 * The config by which to route an envelope. A command to an unknown name is taken for a device's if it has an action, and
 * for an agent's if it has none. A hidden recipient of the other kind would give itself away by a different answer, so it
 * is left out of the config. Such a command is blocked either way.
 */
export function configForRouting(envelope: RoutedEnvelope, sender: string, config: Config): Config {
  // Leases are left out, so that a grant cannot change the result between `checkForm` and `route`.
  const sight = sightOf(sender, config, () => []);
  if (!sight || envelope.type !== "command" || knowsOf(sight, envelope.recipient_id)) return config;

  const { recipient_id: id, payload } = envelope;
  const without = <Value>(map: Map<string, Value>) => new Map([...map].filter(([key]) => key !== id));
  return "action" in payload
    ? { ...config, principals: without(config.principals) }
    : { ...config, devices: without(config.devices) };
}
