// The config keys of the plain MQTT driver, which is told every topic and payload of its device.

import { z } from "zod";
import { Topic } from "./connections.ts";
import { MqttVerbs } from "./generic-verbs.ts";
import { Payload, placeholdersIn } from "./payload.ts";

export const mqtt = {
  driver: z.literal("mqtt"),
  state_topic: Topic,
  property: z.string().optional(),
  availability: z
    .strictObject({ topic: Topic, online: Payload.default("online"), offline: Payload.default("offline") })
    .optional(),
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

/** A payload that carries one argument. By default it is the bare number. */
const payloadWith = (argument: string) =>
  z
    .string({ error: `must be text, in quotes, that holds $${argument}` })
    .refine((text) => placeholdersIn(text).includes(argument), `must hold $${argument}, which stands for the number`)
    .default(`$${argument}`);

/** How a percentage is set and reported. A topic that is left out is the device's own topic of the same name. */
const percentage = (argument: string, usualMax: number) =>
  z.strictObject({
    command_topic: Topic.optional(),
    payload: payloadWith(argument),
    state_topic: Topic.optional(),
    property: z.string().optional(),
    /** The number by which the device means 100 %. */
    max: z.number().positive().default(usualMax),
  });

export type MqttPercentage = z.output<ReturnType<typeof percentage>>;

// The defaults of a cover and of a light are those of Home Assistant's MQTT integration, which most firmware follows.
const mqttCover = {
  ...mqttDevice,
  commands: distinctPayloads({ open: Payload, close: Payload, stop: Payload.optional() }).default({
    open: "OPEN",
    close: "CLOSE",
    stop: "STOP",
  }),
  states: distinctPayloads({
    open: Payload.default("open"),
    closed: Payload.default("closed"),
    opening: Payload.default("opening"),
    closing: Payload.default("closing"),
    stopped: Payload.default("stopped"),
    jammed: Payload.default("jammed"),
  }).prefault({}),
  position: percentage("position", 100).optional(),
  inverted: z.boolean().optional(),
};

/** By device kind: the keys that the driver needs. */
export const MQTT_DEVICES = {
  lock: mqttLock,
  relay: mqttRelay,
  cover: mqttCover,
  light: { ...mqttRelay, brightness: percentage("brightness", 255).optional() },
  climate: { ...mqttDevice, payload: payloadWith("temperature") },
  generic: { ...mqttDevice, verbs: MqttVerbs },
};
