// The keys by which each driver finds a device or a sensor.
import { z } from "zod";
import { secretKeys, Topic, urlWith } from "./connections.ts";
import { Duration } from "./duration.ts";

export const Scalar = z.union([z.string(), z.number(), z.boolean()], {
  error: "must be text, a number, true or false",
});

/** YAML reads `1` and `true` as other types, but on MQTT they are text. `verbatim.ts` keeps spellings such as `0101`. */
export const Payload = Scalar.transform(String);

export const simulated = {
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

export const tasmota = {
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

/** Without `domains`, any entity. */
export function homeAssistant(...domains: string[]) {
  const form = `must be an entity id${domains.length > 0 ? ` in ${domains.join(", ")}` : ", such as person.robin"}`;
  return {
    driver: z.literal("home_assistant"),
    entity: z.string().regex(new RegExp(`^(${domains.join("|") || "[a-z0-9_]+"})\\.[a-z0-9_]+$`), form),
  };
}

export const shelly = {
  driver: z.literal("shelly"),
  url: urlWith(["http", "https"], "http://192.168.1.40"),
  channel: z.int().min(0).default(0),
  ...secretKeys("password"),
  ca_file: z.string().optional(),
};

export const gpio = {
  driver: z.literal("gpio"),
  chip: z.string().min(1),
  line: z.int().min(0),
  active: z.enum(["low", "high"]),
};
