// Asks Zigbee2MQTT and Home Assistant what they have, and words it as config. It only reads.

import { SkillguardError } from "../../../core/base/errors.ts";
import type { JsonObject } from "../../../core/base/json.ts";
import type { AdapterConfig } from "../../../core/config/schema.ts";
import type { Log } from "../../../core/ports/log.ts";
import { openSharedConnections } from "../shared-connections.ts";
import { findsInHomeAssistant } from "./home-assistant.ts";
import { findsInZigbee } from "./zigbee2mqtt.ts";

const PATIENCE_MS = 20_000;

/** A device or, with the type of the fact that it would report, a sensor. */
export interface Find {
  label: string;
  settings: JsonObject;
  factType?: "boolean" | "number" | "string";
}

export async function discover(config: AdapterConfig, dir: string, log: Log): Promise<Find[]> {
  const site = openSharedConnections(config, dir, log, () => {});
  try {
    const hub = config.home_assistant && site.hub();
    let listing: string | undefined;
    if (config.mqtt) {
      site.broker().listen(`${config.mqtt.zigbee2mqtt_topic}/bridge/devices`, (text) => {
        listing = text;
      });
    }
    await site.tried(PATIENCE_MS);
    if (site.troubles().length > 0) throw new SkillguardError("unavailable", site.troubles().join("\n"));
    return [...(listing ? findsInZigbee(listing) : []), ...(hub ? findsInHomeAssistant(await hub.states()) : [])];
  } finally {
    await site.stop();
  }
}

/** The config's sections for these finds, under ids that are not `taken` by a principal, device, sensor or fact. */
export function asConfig(finds: Find[], taken: Set<string>) {
  const facts: JsonObject = {};
  const devices: JsonObject = {};
  const sensors: JsonObject = {};

  for (const { label, settings, factType } of finds) {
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
