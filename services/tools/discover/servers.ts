// Decides which servers `discover` asks, and under which adapter their devices go.
import { isAbsolute, relative, resolve } from "node:path";
import { SERVER_KEYS, type ServerKey } from "../../../adapters/devices/discover/index.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import { isObject, type JsonObject } from "../../../core/base/json.ts";
import { loadAdapterConfig } from "../../../core/config/load.ts";
import type { Config } from "../../../core/config/resolve.ts";
import type { AdapterConfig } from "../../../core/config/schema.ts";
import { FileError } from "../../../core/input/issues.ts";
import type { Home } from "../../home/layout.ts";
import type { IdMaker } from "./ids.ts";

export interface ServerOptions {
  mqtt?: string;
  username?: string;
  passwordFile?: string;
  zigbee2mqttTopic?: string;
  homeAssistant?: string;
  tokenFile?: string;
}

export interface Server {
  key: ServerKey;
  /** An adapter's config whose section `key` says how to connect. */
  connection: AdapterConfig;
  /** The id of the adapter that gets the server's devices. */
  adapter: string;
  /** The section to add to that adapter, if the config does not name this server yet. */
  newSection?: JsonObject;
}

const DEFAULT_PORTS: Record<string, string> = { "mqtt:": "1883", "mqtts:": "8883" };

/** Returns a text that is the same for two ways of writing the address of one server. */
function identityOf(url: string, topic = ""): string {
  const { protocol, hostname, port } = new URL(url);
  const host = hostname.toLowerCase().replace(/^(localhost|\[::1\])$/, "127.0.0.1");
  return `${host}:${port || (DEFAULT_PORTS[protocol] ?? "")} ${topic}`;
}

/** Identifies the server in one section of an adapter's config. Two bridges on one MQTT broker are two servers. */
export function serverIn({ mqtt, home_assistant }: AdapterConfig, key: ServerKey): string | undefined {
  if (key === "mqtt") return mqtt && identityOf(mqtt.url, mqtt.zigbee2mqtt_topic);
  return home_assistant && identityOf(home_assistant.url);
}

/** Lists the servers that the config names, each once. */
export function configuredServers(config: Config | undefined): Server[] {
  return SERVER_KEYS.flatMap((key) => {
    const adapters = [...(config?.adapters ?? [])].filter(([, connection]) => connection[key]);
    const identities = adapters.map(([, connection]) => serverIn(connection, key));
    return adapters
      .filter(([, connection], index) => identities.indexOf(serverIn(connection, key)) === index)
      .map(([adapter, connection]) => ({ key, adapter, connection }));
  });
}

/** Lists the servers in the options or, if there are none, those in the config. */
export function serversToAsk(home: Home, config: Config | undefined, options: ServerOptions, ids: IdMaker): Server[] {
  const sections = sectionsIn(options, home);
  const configured = configuredServers(config);
  if (Object.keys(sections).length === 0 && configured.length === 0) {
    const advice = "Give --mqtt or --home-assistant, as in: skillguard discover --mqtt mqtt://127.0.0.1:1883";
    throw new SkillguardError("invalid", `the config names no server to ask. ${advice}`);
  }
  if (Object.keys(sections).length === 0) return configured;

  let newAdapter: string | undefined;
  return SERVER_KEYS.flatMap((key) => {
    const section = sections[key];
    if (!isObject(section)) return [];
    const sameKind = configured.filter((server) => server.key === key);
    // A URL alone means the server that the config has at that URL, with the login and the topic that the config has.
    const isUrlAlone = Object.keys(section).length === 1 && URL.canParse(String(section.url));
    const atUrl = sameKind.filter(
      ({ connection }) => isUrlAlone && identityOf(connection[key]?.url ?? "") === identityOf(String(section.url)),
    );
    if (atUrl.length > 0) return atUrl;

    const connection = adapterWith({ [key]: section });
    const known = sameKind.find((server) => serverIn(server.connection, key) === serverIn(connection, key));
    if (known) return [{ ...known, connection }];

    const [free] = [...(config?.adapters ?? [])].find(([, adapter]) => !adapter.remote && !adapter[key]) ?? [];
    if (!free) newAdapter ??= ids.take("house");
    return [{ key, connection, adapter: free ?? newAdapter ?? "", newSection: section }];
  });
}

/** Turns the options into the sections `mqtt` and `home_assistant` of an adapter. */
function sectionsIn(options: ServerOptions, home: Home): JsonObject {
  const { mqtt, username, passwordFile, zigbee2mqttTopic, homeAssistant, tokenFile } = options;
  if (mqtt === undefined && (username ?? passwordFile ?? zigbee2mqttTopic) !== undefined) {
    throw new SkillguardError("invalid", "--username, --password-file and --zigbee2mqtt-topic need --mqtt URL as well");
  }
  if (homeAssistant === undefined && tokenFile !== undefined) {
    throw new SkillguardError("invalid", "--token-file needs --home-assistant URL as well");
  }
  const [password_file, token_file] = [passwordFile, tokenFile].map((file) => file && pathForConfig(file, home));
  const sections = {
    ...(mqtt !== undefined && { mqtt: { url: mqtt, username, password_file, zigbee2mqtt_topic: zigbee2mqttTopic } }),
    ...(homeAssistant !== undefined && { home_assistant: { url: homeAssistant, token_file } }),
  };
  // The round trip drops the keys that are undefined.
  return JSON.parse(JSON.stringify(sections));
}

/** A config's paths start at the home. A file inside the home keeps a relative path, so that the home can be moved. */
function pathForConfig(file: string, home: Home): string {
  const fromHome = relative(home.dir, file);
  return fromHome.startsWith("..") || isAbsolute(fromHome) ? resolve(file) : fromHome;
}

function adapterWith(sections: JsonObject): AdapterConfig {
  try {
    return loadAdapterConfig(JSON.stringify(sections), "flags", "");
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    const messages = error.problems.map(({ message }) =>
      message.replace("one of token_file and token_env", "a long-lived access token. Give --token-file"),
    );
    throw new SkillguardError("invalid", messages.join("\n"));
  }
}
