// What each driver needs in the config: the keys by which it finds a device or a sensor, and the device kinds that it
// serves. The drivers themselves are in adapters/devices/drivers/.

import { z } from "zod";
import { KINDS, type KindName } from "../devices/kinds/index.ts";
import { secretKeys, Topic, urlWith } from "./connections.ts";
import { Duration } from "./duration.ts";
import { Scalar } from "./scalar.ts";

/** YAML reads `1` and `true` as other types, but on MQTT they are text. `verbatim.ts` keeps spellings such as `0101`. */
const Payload = Scalar.transform(String);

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

export const mqtt = {
  driver: z.literal("mqtt"),
  state_topic: Topic,
  property: z.string().optional(),
  availability: z
    .strictObject({ topic: Topic, online: Payload.default("online"), offline: Payload.default("offline") })
    .optional(),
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

/** The Home Assistant domains in which "on" means on. If a lock or a cover could be a relay, "off" might open a door. */
export const RELAY_DOMAINS = ["switch", "light", "input_boolean", "fan", "siren"];

const zigbeeRelay = {
  ...zigbee2mqtt,
  property: z.string().default("state"),
  /** False for a switch that refuses a command with `on_time`. */
  on_time: z.boolean().optional(),
};

function distinctPayloads<Shape extends z.ZodRawShape>(shape: Shape) {
  const isDistinct = (chosen: object) => new Set(Object.values(chosen)).size === Object.keys(chosen).length;
  return z.strictObject(shape).refine(isDistinct, "must each have a payload of their own");
}

const mqttDevice = {
  ...mqtt,
  command_topic: Topic,
  query: z.strictObject({ topic: Topic, payload: Payload.default("") }).optional(),
};

const mqttLock = {
  ...mqttDevice,
  commands: distinctPayloads({ lock: Payload, unlock: Payload, unlatch: Payload.optional() }).default({
    lock: "LOCK",
    unlock: "UNLOCK",
  }),
  states: distinctPayloads({
    locked: Payload,
    unlocked: Payload,
    unlatched: Payload.optional(),
    jammed: Payload.default("JAMMED"),
  }).default({ locked: "LOCKED", unlocked: "UNLOCKED", jammed: "JAMMED" }),
};

const OnAndOff = distinctPayloads({ on: Payload, off: Payload }).default({ on: "ON", off: "OFF" });
const mqttRelay = { ...mqttDevice, commands: OnAndOff, states: OnAndOff };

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
  zigbee2mqtt: { connection: "mqtt", serves: { lock: zigbee2mqtt, relay: zigbeeRelay } },
  nuki: { connection: "mqtt", serves: { lock: nuki } },
  tasmota: { connection: "mqtt", serves: { relay: tasmota } },
  shelly: { connection: undefined, serves: { relay: shelly } },
  gpio: { connection: undefined, serves: { relay: gpio } },
  home_assistant: {
    connection: "home_assistant",
    serves: { lock: homeAssistant("lock"), relay: homeAssistant(...RELAY_DOMAINS), generic: homeAssistant() },
  },
  mqtt: { connection: "mqtt", serves: { lock: mqttLock, relay: mqttRelay } },
  simulated: { connection: undefined, serves: everyKind(simulated) },
} satisfies Record<string, DriverDeclaration>;

export type DriverName = keyof typeof DRIVERS;

/** Returns the section of an adapter's config through which a driver connects, if there is one. */
export const connectionOf = (driver: DriverName) => DRIVERS[driver].connection;
