// `skillguard discover`: asks Zigbee2MQTT and Home Assistant what they have, and works out what the config lacks.
// Everything that they list ends up as new, as known, or as skipped with a reason.
import { existsSync } from "node:fs";
import { discover } from "../../../adapters/devices/discover/index.ts";
import type { Part } from "../../../adapters/devices/discover/listed.ts";
import type { JsonObject } from "../../../core/base/json.ts";
import { connectionOf } from "../../../core/config/drivers.ts";
import type { Config } from "../../../core/config/resolve.ts";
import { merged } from "../../../core/input/yaml-merge.ts";
import type { LoadedSkill } from "../../gateway/skills/registry.ts";
import { readConfig } from "../../home/config.ts";
import type { Home } from "../../home/layout.ts";
import { createLog } from "../../system/log.ts";
import { deviceEntry, factEntry, sensorEntry, whyRefused } from "./entries.ts";
import { createIdMaker, type IdMaker } from "./ids.ts";
import { addressOf, chooseRoutes, entriesFor, factReadFrom, isConnectedTo, type Listing } from "./known.ts";
import { STARTER_NAMES } from "./offers.ts";
import { configuredServers, type Server, type ServerOptions, serversToAsk } from "./servers.ts";

/** A device or a sensor, with the id that it has or will get. */
export interface Found {
  id: string;
  /** What its server calls it. */
  name: string;
  part: Part;
  server: Server;
}

export interface Discovery {
  /** What the config lacks. */
  fresh: Found[];
  /** What the config has already. */
  known: Found[];
  skipped: { name: string; reason: string }[];
}

const SERVER_NAMES = { mqtt: "Zigbee2MQTT", home_assistant: "Home Assistant" };

/** Asks the servers in the options or, with none, those in the config. New ids avoid the names in these `skills`. */
export async function discoverIn(home: Home, options: ServerOptions, skills: LoadedSkill[] = []): Promise<Discovery> {
  const config = existsSync(home.config) ? readConfig(home) : undefined;
  const ids = createIdMaker(config, skills);
  for (const name of STARTER_NAMES) ids.take(name);
  const ask = async (server: Server): Promise<Listing> => ({
    server,
    listed: await discover(server.connection, server.key, home.dir, createLog("silent", "json")),
  });
  const servers = serversToAsk(home, config, options, ids);
  const listings = await Promise.all(servers.map(ask));
  const others = await Promise.all(otherRoutes(servers, listings, config).map(ask));
  return sortOut(listings, chooseRoutes([...listings, ...others], config), config, ids);
}

/** Lists the servers that were not asked, but through which the config may already reach the same Zigbee hardware. */
function otherRoutes(asked: Server[], listings: Listing[], config: Config | undefined): Server[] {
  if (!listings.some(({ listed }) => listed.some(({ ieee }) => ieee))) return [];
  const drivers = [...(config?.devices.values() ?? [])].map(({ driver }) => driver);
  const inUse = (["zigbee2mqtt", "home_assistant"] as const).filter((name) => drivers.includes(name)).map(connectionOf);
  return configuredServers(config).filter(({ key }) => inUse.includes(key) && !asked.some((one) => one.key === key));
}

function sortOut(
  listings: Listing[],
  routes: ReturnType<typeof chooseRoutes>,
  config: Config | undefined,
  ids: IdMaker,
): Discovery {
  const fresh = new Map<string, Omit<Found, "id">>();
  const known: Found[] = [];
  const skipped: Discovery["skipped"] = [];

  /** Files a part as fresh or as known, or returns the reason to skip it. */
  function place(found: Omit<Found, "id">, route: Server["key"]): string | undefined {
    const { part, server } = found;
    const entries = entriesFor(part, config);
    const own = entries.find(({ adapter }) => isConnectedTo(server, adapter, config));
    if (own) return void known.push({ ...found, id: own.id });
    if (route !== server.key) return `Skillguard reaches the same device through ${SERVER_NAMES[route]}`;
    if (entries[0]) {
      return `${entries[0].id} has the same name on another server, and may be the same device. If it is not, add this one by hand`;
    }
    const fact = factReadFrom(part, config);
    if (fact) return `it reports the fact ${fact}, which an agent could forge by moving it. You can add it by hand`;
    const refusal = whyRefused(part);
    if (!refusal) fresh.set(`${server.adapter} ${!part.fact} ${addressOf(part.settings)}`, found);
    return refusal;
  }

  for (const { server, listed } of listings) {
    for (const { name, ieee, parts, skipped: reasons } of listed) {
      const refusals = parts.flatMap((part) => place({ name, part, server }, routes.get(ieee) ?? server.key) ?? []);
      skipped.push(...[...new Set([...reasons, ...refusals])].map((reason) => ({ name, reason })));
    }
  }
  // Where a device and a sensor want one id, the device gets it.
  const devicesFirst = [...fresh.values()].sort((a, b) => Number(Boolean(a.part.fact)) - Number(Boolean(b.part.fact)));
  return { fresh: devicesFirst.map((found) => ({ ...found, id: ids.take(found.part.words) })), known, skipped };
}

/** Writes the sections to merge into the config, so that it has these devices and sensors. */
export function additionsFor(fresh: Found[]): JsonObject {
  const entries = (found: Found[], entryOf: (part: Part, id: string) => JsonObject) =>
    found.length === 0 ? undefined : Object.fromEntries(found.map(({ part, id }) => [id, entryOf(part, id)]));
  const sensorsIn = (found: Found[]) => found.filter(({ part }) => part.fact);

  let adapters: JsonObject = {};
  for (const server of new Set(fresh.map((found) => found.server))) {
    const own = fresh.filter((found) => found.server === server);
    const section = {
      [server.key]: server.newSection,
      devices: entries(
        own.filter(({ part }) => !part.fact),
        deviceEntry,
      ),
      sensors: entries(sensorsIn(own), sensorEntry),
    };
    adapters = merged(adapters, { [server.adapter]: withoutGaps(section) }) as JsonObject;
  }
  return withoutGaps({
    facts: entries(sensorsIn(fresh), factEntry),
    adapters: fresh.length > 0 ? adapters : undefined,
  });
}

/** Drops the keys that are undefined. */
const withoutGaps = (sections: object): JsonObject => JSON.parse(JSON.stringify(sections));
