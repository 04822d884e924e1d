import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Document, isMap, visit } from "yaml";
import { asConfig, discover, type Find } from "../../adapters/devices/discover/index.ts";
import { SkillguardError } from "../../core/base/errors.ts";
import { equal, type JsonObject, readPath } from "../../core/base/json.ts";
import { loadAdapterConfig } from "../../core/config/load.ts";
import type { Config } from "../../core/config/resolve.ts";
import type { AdapterConfig } from "../../core/config/schema.ts";
import { FileError } from "../../core/input/issues.ts";
import type { Globals } from "../cli/command.ts";
import type { Answer } from "../cli/output.ts";
import { readConfig } from "../home/config.ts";
import { homeAt } from "../home/layout.ts";
import { createLog } from "../system/log.ts";

export interface DiscoverOptions extends Globals {
  mqtt?: string;
  username?: string;
  passwordFile?: string;
  homeAssistant?: string;
  tokenFile?: string;
}

export async function discoverAll(options: DiscoverOptions): Promise<Answer> {
  const home = homeAt(options.home);
  const config = existsSync(home.config) ? readConfig(home) : undefined;
  const flagged = connectionsIn(options);
  const targets: [string, AdapterConfig][] = flagged
    ? [[config?.adapters.keys().next().value ?? "house", adapterWith(flagged)]]
    : [...(config?.adapters ?? [])].filter(([, { mqtt, home_assistant }]) => mqtt ?? home_assistant);
  if (targets.length === 0) {
    throw new SkillguardError(
      "invalid",
      "give --mqtt or --home-assistant, or put mqtt or home_assistant in an adapter",
    );
  }

  const taken = new Set(
    (["principals", "devices", "sensors", "facts"] as const).flatMap((key) => [...(config?.[key].keys() ?? [])]),
  );
  const found = { facts: {} as JsonObject, adapters: {} as JsonObject };
  let count = 0;
  for (const [id, adapter] of targets) {
    const finds = (await discover(adapter, home.dir, createLog("silent", "json"))).filter((find) =>
      isNew(find, config),
    );
    const { facts, devices, sensors } = asConfig(finds, taken.add(id));
    Object.assign(found.facts, facts);
    found.adapters[id] = { ...flagged, devices, sensors };
    count += finds.length;
  }
  const nothing =
    "# Nothing new was found. Zigbee2MQTT must be running on this broker, under the topic zigbee2mqtt_topic.";
  return { json: found, lines: count === 0 ? [nothing] : asYaml(found) };
}

/** The sections that the flags stand for. Paths are made absolute, because the config's start at the home. */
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

function isNew({ settings, factType }: Find, config: Config | undefined): boolean {
  const known = [...((factType ? config?.sensors : config?.devices)?.values() ?? [])];
  const place = ["name", "property", "entity"].filter((key) => key in settings);
  return !known.some((entry) => place.every((key) => equal(readPath(entry, [key]), settings[key])));
}

/** An entry to a line, as in the manual, but for a device that has verbs of its own. */
function asYaml(found: object): string[] {
  const document = new Document(found);
  visit(document, {
    Map(_, map) {
      const isEntry = map.has("driver")
        ? !isMap(map.get("verbs"))
        : ["url", "service", "sources"].some((key) => map.has(key));
      map.flow = isEntry;
    },
  });
  const heading = "# Merge what you want into skillguard.yaml. A device does nothing until a Skill covers it.";
  return [heading, ...document.toString({ lineWidth: 0 }).trimEnd().split("\n")];
}
