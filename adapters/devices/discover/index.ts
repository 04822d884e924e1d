// Asks Zigbee2MQTT or Home Assistant what it has, and says what Skillguard can make of each thing. It only reads.
import { SkillguardError } from "../../../core/base/errors.ts";
import type { AdapterConfig } from "../../../core/config/schema.ts";
import type { Log } from "../../../core/ports/log.ts";
import { openSharedConnections, type SharedConnections } from "../shared-connections.ts";
import { discoverInHomeAssistant } from "./home-assistant.ts";
import { readRegistries } from "./home-assistant-registry.ts";
import type { Listed } from "./listed.ts";
import { discoverInZigbee } from "./zigbee2mqtt.ts";

const CONNECT_TIMEOUT_MS = 20_000;

/** The sections of an adapter's config that name a server which can be asked. */
export const SERVER_KEYS = ["mqtt", "home_assistant"] as const;
export type ServerKey = (typeof SERVER_KEYS)[number];

/** Lists everything that the server in one section of an adapter's config has. */
export async function discover(config: AdapterConfig, key: ServerKey, dir: string, log: Log): Promise<Listed[]> {
  const connections = openSharedConnections(config, dir, log, () => {});
  try {
    const readAnswer = key === "mqtt" ? askZigbee2mqtt(connections) : askHomeAssistant(connections);
    await connections.tried(CONNECT_TIMEOUT_MS);
    if (connections.troubles().length > 0) throw new SkillguardError("unavailable", connections.troubles().join("\n"));
    return await readAnswer();
  } finally {
    await connections.stop();
  }
}

/** Subscribes to the bridge's listing. The listing is retained, so it has arrived by the time the connection is up. */
function askZigbee2mqtt(connections: SharedConnections): () => Listed[] {
  const broker = connections.broker();
  const topic = `${broker.config.zigbee2mqtt_topic}/bridge/devices`;
  let listing = "";
  broker.listen(topic, (text) => {
    listing = text;
  });
  const missing =
    `this MQTT broker gave no list of devices on ${topic}. Check that Zigbee2MQTT is running, that this login may ` +
    "read that topic, and that Zigbee2MQTT's base topic is the one in --zigbee2mqtt-topic or zigbee2mqtt_topic";
  return () => (listing ? discoverInZigbee(listing) : [{ name: broker.config.url, parts: [], skipped: [missing] }]);
}

function askHomeAssistant(connections: SharedConnections): () => Promise<Listed[]> {
  const hub = connections.hub();
  return async () => discoverInHomeAssistant(await hub.states(), await readRegistries(hub), hub.temperatureUnit());
}
