// Keeps the way in which a command is routed from giving away a hidden name.
import type { Config } from "../config/resolve.ts";
import type { RoutedEnvelope } from "../protocol/envelope.ts";
import { knowsOf, sightOf } from "./sight.ts";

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
