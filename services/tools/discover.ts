import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { asConfig, type Discovered, discover } from "../../adapters/devices/discover/index.ts";
import { SkillguardError } from "../../core/base/errors.ts";
import { equal, type JsonObject, readPath } from "../../core/base/json.ts";
import { loadAdapterConfig } from "../../core/config/load.ts";
import type { Config } from "../../core/config/resolve.ts";
import type { AdapterConfig } from "../../core/config/schema.ts";
import { FileError } from "../../core/input/issues.ts";
import { readConfig } from "../home/config.ts";
import type { Home } from "../home/layout.ts";
import { createLog } from "../system/log.ts";

export interface DiscoverOptions {
  mqtt?: string;
  username?: string;
  passwordFile?: string;
  homeAssistant?: string;
  tokenFile?: string;
}

export interface Discovery {
  /** Sections to merge into skillguard.yaml. */
  additions: { facts: JsonObject; adapters: JsonObject };
  /** How many new devices and sensors they hold. */
  count: number;
}

/** Finds the devices and sensors that the config lacks. It asks the servers in the options or, with none, in the config. */
export async function discoverNew(home: Home, options: DiscoverOptions): Promise<Discovery> {
  const config = existsSync(home.config) ? readConfig(home) : undefined;
  const givenConnections = connectionsIn(options);
  const targets: [string, AdapterConfig][] = givenConnections
    ? [[config?.adapters.keys().next().value ?? "house", adapterWith(givenConnections)]]
    : [...(config?.adapters ?? [])].filter(([, { mqtt, home_assistant }]) => mqtt ?? home_assistant);
  if (targets.length === 0) {
    throw new SkillguardError(
      "invalid",
      "give --mqtt or --home-assistant, or put mqtt or home_assistant in an adapter",
    );
  }

  const takenNames = new Set(
    (["principals", "devices", "sensors", "facts"] as const).flatMap((key) => [...(config?.[key].keys() ?? [])]),
  );
  const additions: Discovery["additions"] = { facts: {}, adapters: {} };
  let count = 0;
  for (const [id, adapter] of targets) {
    const finds = (await discover(adapter, home.dir, createLog("silent", "json"))).filter((find) =>
      isNew(find, config),
    );
    const { facts, devices, sensors } = asConfig(finds, takenNames.add(id));
    Object.assign(additions.facts, facts);
    additions.adapters[id] = { ...givenConnections, devices, sensors };
    count += finds.length;
  }
  return { additions, count };
}

/** Turns the options into config sections. Paths are made absolute, because in a config they are relative to the home. */
function connectionsIn({
  mqtt,
  username,
  passwordFile,
  homeAssistant,
  tokenFile,
}: DiscoverOptions): JsonObject | undefined {
  if (!mqtt && !homeAssistant) return undefined;
  const sections = {
    mqtt: mqtt && { url: mqtt, username, password_file: passwordFile && resolve(passwordFile) },
    home_assistant: homeAssistant && { url: homeAssistant, token_file: tokenFile && resolve(tokenFile) },
  };
  // The round trip drops the keys that are undefined.
  return JSON.parse(JSON.stringify(sections));
}

function adapterWith(connections: JsonObject): AdapterConfig {
  try {
    return loadAdapterConfig(JSON.stringify(connections), "flags", "");
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    throw new SkillguardError("invalid", error.problems.map(({ message }) => message).join("\n"));
  }
}

function isNew({ settings, factType }: Discovered, config: Config | undefined): boolean {
  const known = [...((factType ? config?.sensors : config?.devices)?.values() ?? [])];
  const addressKeys = ["name", "property", "entity"].filter((key) => key in settings);
  return !known.some((entry) => addressKeys.every((key) => equal(readPath(entry, [key]), settings[key])));
}
