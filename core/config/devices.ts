import { z } from "zod";
import { Topic } from "./connections.ts";
import { gpio, homeAssistant, mqtt, nuki, Payload, shelly, simulated, tasmota, zigbee2mqtt } from "./drivers.ts";
import { Duration } from "./duration.ts";
import { GenericVerbs } from "./generic.ts";

const lock = {
  kind: z.literal("lock"),
  confirm_within: Duration.prefault("15s"),
  relock_after: Duration.optional(),
  /** A boolean fact that a relock waits for. */
  door_closed: z.string().optional(),
};

const relay = {
  kind: z.literal("relay"),
  confirm_within: Duration.prefault("5s"),
  max_on: Duration.optional(),
  pulse_for: Duration.optional(),
};

const generic = { kind: z.literal("generic"), confirm_within: Duration.prefault("30s"), verbs: GenericVerbs };

const mqttDevice = {
  ...mqtt,
  command_topic: Topic,
  query: z.strictObject({ topic: Topic, payload: Payload.default("") }).optional(),
};

function payloads<Shape extends z.ZodRawShape>(shape: Shape) {
  const isDistinct = (chosen: object) => new Set(Object.values(chosen)).size === Object.keys(chosen).length;
  return z.strictObject(shape).refine(isDistinct, "must each have a payload of their own");
}

const lockPayloads = {
  commands: payloads({ lock: Payload, unlock: Payload, unlatch: Payload.optional() }).default({
    lock: "LOCK",
    unlock: "UNLOCK",
  }),
  states: payloads({
    locked: Payload,
    unlocked: Payload,
    unlatched: Payload.optional(),
    jammed: Payload.default("JAMMED"),
  }).default({ locked: "LOCKED", unlocked: "UNLOCKED", jammed: "JAMMED" }),
};

const onAndOff = payloads({ on: Payload, off: Payload }).default({ on: "ON", off: "OFF" });

/** Domains in which on means on. A lock or a cover as a relay is how "off" comes to open a door. */
export const RELAY_DOMAINS = ["switch", "light", "input_boolean", "fan", "siren"];

export const DeviceConfig = z.discriminatedUnion("kind", [
  z.discriminatedUnion("driver", [
    z.strictObject({ ...lock, ...zigbee2mqtt }),
    z.strictObject({ ...lock, ...nuki }),
    z.strictObject({ ...lock, ...homeAssistant("lock") }),
    z.strictObject({ ...lock, ...mqttDevice, ...lockPayloads }),
    z.strictObject({ ...lock, ...simulated }),
  ]),
  z.discriminatedUnion("driver", [
    z.strictObject({
      ...relay,
      ...zigbee2mqtt,
      property: z.string().default("state"),
      /** False for a switch that refuses a command with `on_time`. */
      on_time: z.boolean().optional(),
    }),
    z.strictObject({ ...relay, ...tasmota }),
    z.strictObject({ ...relay, ...shelly }),
    z.strictObject({ ...relay, ...gpio }),
    z.strictObject({ ...relay, ...homeAssistant(...RELAY_DOMAINS) }),
    z.strictObject({ ...relay, ...mqttDevice, commands: onAndOff, states: onAndOff }),
    z.strictObject({ ...relay, ...simulated }),
  ]),
  z.discriminatedUnion("driver", [
    z.strictObject({ ...generic, ...homeAssistant() }),
    z.strictObject({ ...generic, ...simulated }),
  ]),
]);

export type DeviceConfig = z.infer<typeof DeviceConfig>;
export type DeviceOn<Driver extends DeviceConfig["driver"]> = Extract<DeviceConfig, { driver: Driver }>;
export type RelayConfig = Extract<DeviceConfig, { kind: "relay" }>;
