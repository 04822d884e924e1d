// Recognises what the config has already. One device under two ids would let an agent choose between two policies.
import type { Listed, Part } from "../../../adapters/devices/discover/listed.ts";
import { isUsualSetpoint } from "../../../adapters/devices/discover/zigbee-devices.ts";
import { readPath } from "../../../core/base/json.ts";
import type { Config } from "../../../core/config/resolve.ts";
import { type Server, serverIn } from "./servers.ts";

/** Says which property of which Zigbee device, or which entity, an entry of the config stands for. */
export function addressOf(entry: object): string {
  const read = (key: string) => readPath(entry, [key]);
  if (read("entity")) return JSON.stringify([read("entity"), read("attribute")]);
  const property = read("property");
  const isSetpoint = read("kind") === "climate" && (property === undefined || isUsualSetpoint(property));
  return JSON.stringify([read("name"), isSetpoint ? "setpoint" : (property ?? "state")]);
}

/** Whether an entry can write to the part's Zigbee device in some other way: as a generic device, or by plain MQTT. */
function writesTo(entry: object, { settings: { name }, fact }: Part): boolean {
  if (fact || typeof name !== "string") return false;
  if (readPath(entry, ["kind"]) === "generic" && readPath(entry, ["name"]) === name) return true;
  return `${readPath(entry, ["command_topic"])}/`.includes(`/${name}/set/`);
}

/** Finds the entries of the config that stand for a part, on any server. */
export function entriesFor(part: Part, config: Config | undefined): { id: string; adapter: string }[] {
  const address = addressOf(part.settings);
  return [...((part.fact ? config?.sensors : config?.devices) ?? [])]
    .filter(([, entry]) => addressOf(entry) === address || writesTo(entry, part))
    .map(([id, { adapter }]) => ({ id, adapter }));
}

/** Finds the fact for which a sensor reads this device's state, if there is one. */
export function factReadFrom(part: Part, config: Config | undefined): string | undefined {
  const address = addressOf(part.settings);
  return [...(config?.sensors.values() ?? [])].find((sensor) => addressOf(sensor) === address)?.fact;
}

/** Whether one of the config's adapters is connected to this server. */
export function isConnectedTo({ key, connection }: Server, adapter: string, config: Config | undefined): boolean {
  const section = config?.adapters.get(adapter);
  return section !== undefined && serverIn(section, key) === serverIn(connection, key);
}

export interface Listing {
  server: Server;
  listed: Listed[];
}

/**
 * Home Assistant lists the devices of Zigbee2MQTT again. For each of those, by its IEEE address, this chooses the one
 * route to it: the route that the config has already, or else Zigbee2MQTT.
 */
export function chooseRoutes(listings: Listing[], config: Config | undefined): Map<string | undefined, Server["key"]> {
  const sightings = listings.flatMap(({ server, listed }) =>
    listed.flatMap(({ ieee, parts }) => (ieee && parts.length > 0 ? [{ key: server.key, ieee, parts }] : [])),
  );
  const isInConfig = ({ parts }: { parts: Part[] }) =>
    parts.some((part) => !part.fact && entriesFor(part, config).length > 0);
  const direct = sightings.filter(({ key }) => key === "mqtt");
  // A later entry for one address replaces an earlier one.
  return new Map([...direct, ...sightings.filter(isInConfig)].map(({ ieee, key }) => [ieee, key]));
}
