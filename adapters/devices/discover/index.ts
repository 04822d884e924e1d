// Asks Zigbee2MQTT and Home Assistant what they have, and turns the answers into config. It only reads.

import { SkillguardError } from "../../../core/base/errors.ts";
import type { JsonObject } from "../../../core/base/json.ts";
import type { AdapterConfig } from "../../../core/config/schema.ts";
import type { Log } from "../../../core/ports/log.ts";
import { openSharedConnections } from "../shared-connections.ts";
import { discoverInHomeAssistant } from "./home-assistant.ts";
import { discoverInZigbee } from "./zigbee2mqtt.ts";

const CONNECT_TIMEOUT_MS = 20_000;

/**
 * A device or a sensor that was discovered. Only a sensor has `factType`, the type of the fact that it would report.
 */
export interface Discovered {
  label: string;
  settings: JsonObject;
  factType?: "boolean" | "number" | "string";
}

/** Lists the devices and sensors that can be reached through an adapter's connections. */
export async function discover(config: AdapterConfig, dir: string, log: Log): Promise<Discovered[]> {
  const connections = openSharedConnections(config, dir, log, () => {});
  try {
    const hub = config.home_assistant && connections.hub();
    let listing: string | undefined;
    if (config.mqtt) {
      connections.broker().listen(`${config.mqtt.zigbee2mqtt_topic}/bridge/devices`, (text) => {
        listing = text;
      });
    }
    await connections.tried(CONNECT_TIMEOUT_MS);
    if (connections.troubles().length > 0) throw new SkillguardError("unavailable", connections.troubles().join("\n"));
    return [...(listing ? discoverInZigbee(listing) : []), ...(hub ? discoverInHomeAssistant(await hub.states()) : [])];
  } finally {
    await connections.stop();
  }
}

/**
 * Writes the config's sections for what was discovered. It avoids the ids that are `taken`, and adds its own ids to
 * them.
 */
export function asConfig(discovered: Discovered[], taken: Set<string>) {
  const facts: JsonObject = {};
  const devices: JsonObject = {};
  const sensors: JsonObject = {};

  for (const { label, settings, factType } of discovered) {
    const stem = slugOf(label);
    let id = stem;
    for (let count = 2; taken.has(id); count++) id = `${stem}_${count}`;
    taken.add(id);
    if (factType) {
      facts[id] = { type: factType, sources: [id] };
      sensors[id] = { fact: id, ...settings };
    } else devices[id] = settings;
  }
  return { facts, devices, sensors };
}

function slugOf(label: string): string {
  const words = label
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ["device"];
  const slug = words.join("_").slice(0, 56);
  const isReserved = /^(skillguard|devices|clock|lease|current_commit)$|_(source|observed_at)$/.test(slug);
  return isReserved ? `${slug}_1` : slug;
}
