// What each driver needs in the config: the keys by which it finds a device or a sensor, and the device kinds that it
// serves. The drivers themselves are in adapters/devices/drivers/.

import { z } from "zod";
import { KINDS, type KindName } from "../devices/kinds/index.ts";
import { secretKeys, Topic, urlWith } from "./connections.ts";
import { Duration } from "./duration.ts";
import { HomeAssistantVerbs, ZigbeeVerbs } from "./generic-verbs.ts";
import { MQTT_DEVICES, mqtt } from "./mqtt-devices.ts";

export { mqtt };

const simulated = {
  driver: z.literal("simulated"),
  moves_in: Duration.optional(),
  fault: z.enum(["jam", "silent", "offline"]).optional(),
  log: z.string().optional(),
};

export const zigbee2mqtt = {
  driver: z.literal("zigbee2mqtt"),
  name: Topic.refine((name) => !/^\/|\/$|\/\d+$/.test(name), "must be a friendly name, with no outer or final /number"),
};

const NUKI_ID = 'must be the hexadecimal id of the lock, in quotes, such as "2BB28570"';

export const nuki = {
  driver: z.literal("nuki"),
  id: z
    .string({ error: NUKI_ID })
    .regex(/^[0-9a-f]{1,16}$/i, NUKI_ID)
    .toUpperCase(),
};

const DEVICE_TOKEN =
  "holds a % token that only the device can fill in; write what it stands for, as Tasmota's Information page shows it";

/** Tasmota fills in `%hostname%` and `%id%`, and formats such as `%06X`, from what it knows of itself. */
const TasmotaTopic = Topic.refine(
  (topic) => !/%\w+%|%\d+[Xd]/.test(topic.replace(/%prefix%|%topic%/g, "")),
  DEVICE_TOKEN,
);

const tasmota = {
  driver: z.literal("tasmota"),
  topic: TasmotaTopic,
  relay: z.int().min(1).max(32).optional(),
  full_topic: TasmotaTopic.includes("%prefix%", "must hold %prefix%").default("%prefix%/%topic%/"),
};

/** Returns the keys for a Home Assistant entity in one of `domains`, or in any domain if none is given. */
export function homeAssistant(...domains: string[]) {
  const form = `must be an entity id${domains.length > 0 ? ` in ${domains.join(", ")}` : ", such as person.robin"}`;
  return {
    driver: z.literal("home_assistant"),
    entity: z.string().regex(new RegExp(`^(${domains.join("|") || "[a-z0-9_]+"})\\.[a-z0-9_]+$`), form),
  };
}

const shelly = {
  driver: z.literal("shelly"),
  url: urlWith(["http", "https"], "http://192.168.1.40"),
  channel: z.int().min(0).default(0),
  ...secretKeys("password"),
  ca_file: z.string().optional(),
};

const gpio = {
  driver: z.literal("gpio"),
  chip: z.string().min(1),
  line: z.int().min(0),
  active: z.enum(["low", "high"]),
};

const opener = {
  driver: z.literal("opener"),
  /** The id of the relay that works the button. */
  relay: z.string(),
  /** The boolean fact that is true while the door is closed. */
  closed: z.string(),
};

/** The Home Assistant domains in which "on" means on. If a lock or a cover could be a relay, "off" might open a door. */
export const RELAY_DOMAINS = ["switch", "light", "input_boolean", "fan", "siren"];

const zigbeeRelay = {
  ...zigbee2mqtt,
  property: z.string().default("state"),
  /** False for a switch that refuses a command with `on_time`. */
  on_time: z.boolean().optional(),
};

/** `property` chooses one endpoint of a device that has several. The endpoint's other fields have the same suffix. */
const zigbeeLight = {
  ...zigbee2mqtt,
  property: z
    .string()
    .regex(/^state(_\w+)?$/, "must be state, or the state of one endpoint, such as state_l1")
    .default("state"),
};

const zigbeeCover = { ...zigbeeLight, inverted: z.boolean().optional() };

/** Without `property`, the driver finds out which of the two usual fields holds the set temperature. */
const zigbeeClimate = { ...zigbee2mqtt, property: z.string().min(1).optional() };

const everyKind = <Keys>(keys: Keys) =>
  Object.fromEntries(Object.keys(KINDS).map((kind) => [kind, keys])) as Record<KindName, Keys>;

export interface DriverDeclaration {
  /** The section of its adapter's config through which the driver connects, if it shares a connection. */
  connection: "mqtt" | "home_assistant" | undefined;
  /** Each device kind that the driver serves, with the config keys that the driver needs for that kind. */
  serves: Partial<Record<KindName, z.ZodRawShape>>;
}

/** By the name that a config gives as `driver`. Error messages list the drivers in this order. */
export const DRIVERS = {
  zigbee2mqtt: {
    connection: "mqtt",
    serves: {
      lock: zigbee2mqtt,
      relay: zigbeeRelay,
      cover: zigbeeCover,
      light: zigbeeLight,
      climate: zigbeeClimate,
      generic: { ...zigbee2mqtt, verbs: ZigbeeVerbs },
    },
  },
  nuki: { connection: "mqtt", serves: { lock: nuki } },
  tasmota: { connection: "mqtt", serves: { relay: tasmota } },
  shelly: { connection: undefined, serves: { relay: shelly } },
  gpio: { connection: undefined, serves: { relay: gpio } },
  home_assistant: {
    connection: "home_assistant",
    serves: {
      lock: homeAssistant("lock"),
      relay: homeAssistant(...RELAY_DOMAINS),
      cover: homeAssistant("cover"),
      light: homeAssistant("light"),
      climate: homeAssistant("climate"),
      generic: { ...homeAssistant(), verbs: HomeAssistantVerbs },
    },
  },
  mqtt: { connection: "mqtt", serves: MQTT_DEVICES },
  opener: { connection: undefined, serves: { cover: opener } },
  simulated: { connection: undefined, serves: everyKind(simulated) },
} satisfies Record<string, DriverDeclaration>;

export type DriverName = keyof typeof DRIVERS;

/** Returns the section of an adapter's config through which a driver connects, if there is one. */
export const connectionOf = (driver: DriverName) => DRIVERS[driver].connection;
