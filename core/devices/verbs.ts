import { type Json, type JsonObject, readPath } from "../base/json.ts";
import { unknownNameMessage } from "../base/text.ts";
import { MINUTE, type Seconds } from "../base/time.ts";
import type { DeviceConfig, RelayConfig } from "../config/devices.ts";
import { argumentNamed } from "../config/generic.ts";
import { typeError, type ValueType } from "../input/value-type.ts";
import { splitAction } from "../protocol/constants.ts";
import { matchOf } from "./readings.ts";

export interface Verb {
  /** What a report must say to confirm the move: for `state` and for each attribute named, one of these values. */
  until: Record<string, Json>;
  args: Map<string, ValueType & { optional?: boolean }>;
}

const reaching = (...state: string[]): Verb => ({ until: { state }, args: new Map() });

const LOCK_VERBS = new Map([
  ["lock", reaching("locked")],
  ["unlock", reaching("unlocked", "unlatched")],
  ["unlatch", reaching("unlatched")],
]);

const DEFAULT_PULSE: Seconds = 1;

export function verbsOf(device: DeviceConfig): ReadonlyMap<string, Verb> {
  switch (device.kind) {
    case "lock":
      return LOCK_VERBS;
    case "relay": {
      const max = device.max_on ?? Math.max(MINUTE, device.pulse_for ?? 0);
      const args: Verb["args"] = new Map([["seconds", { type: "number", min: 0.1, max, optional: true }]]);
      return new Map([
        ["on", reaching("on")],
        ["off", reaching("off")],
        ["pulse", { ...reaching("on"), args }],
      ]);
    }
    case "generic":
      return device.verbs;
  }
}

/** A policy may still name such a verb, so that one Skill fits every lock. */
export function canPerform(device: DeviceConfig, verb: string): boolean {
  if (device.driver === "mqtt") return verb === "pulse" || verb in device.commands;
  return !(device.driver === "zigbee2mqtt" && verb === "unlatch");
}

/** Every action that these devices can perform. */
export function actionsIn(devices: ReadonlyMap<string, DeviceConfig>): string[] {
  return [...devices].flatMap(([id, device]) =>
    [...verbsOf(device).keys()].filter((verb) => canPerform(device, verb)).map((verb) => `${verb}(${id})`),
  );
}

/** By field, the values that confirm one particular move. */
export type TargetState = Map<string, Json[]>;

export function targetOf({ until }: Verb, args: JsonObject): TargetState {
  const fill = (wanted: Json) => readPath(args, [argumentNamed(wanted) ?? ""]) ?? wanted;
  return new Map(Object.entries(until).map(([field, wanted]) => [field, [wanted].flat().map(fill)]));
}

export function meets(target: TargetState, reported: JsonObject): boolean {
  return [...target].every(([field, values]) => matchOf(values, readPath(reported, [field]) ?? null) !== undefined);
}

/** How long a move may leave a relay on. */
export function timeLimitOf({ max_on, pulse_for }: RelayConfig, verb: string, args: JsonObject): Seconds | undefined {
  if (verb === "pulse") return Number(args.seconds ?? pulse_for ?? Math.min(DEFAULT_PULSE, max_on ?? Infinity));
  return verb === "on" ? max_on : undefined;
}

/** Where a device can come to rest, as far as its config tells. */
export function positionsOf(device: DeviceConfig): string[] {
  const named = [...verbsOf(device).values()].flatMap(({ until }) => [until.state ?? []].flat());
  const positions = named.filter((state) => !argumentNamed(state)).map(String);
  return [...new Set(positions), ...(device.kind === "lock" ? ["jammed"] : [])];
}

/** What `state.devices.<id>` can be. A generic device may report any state. */
export function statesOf(device: DeviceConfig): string[] | undefined {
  return device.kind === "generic" ? undefined : [...positionsOf(device), "offline", "unknown", "moving"];
}

/** The verb that an action names, or why there is none. */
export function findVerb(devices: ReadonlyMap<string, DeviceConfig>, action: string): Verb | string {
  const { verb, device: id } = splitAction(action);
  const device = devices.get(id);
  if (!device) return unknownNameMessage("device", id, devices.keys());
  const verbs = verbsOf(device);
  return (
    verbs.get(verb) ??
    `${id} is a ${device.kind === "generic" ? "generic device" : device.kind}: ${unknownNameMessage("verb", verb, verbs.keys())}`
  );
}

/** The first thing wrong with a command's arguments. */
/** Whether the verb locks a lock or switches a relay off. */
export const makesSafe = ({ kind }: Pick<DeviceConfig, "kind">, verb: string) =>
  (kind === "lock" && verb === "lock") || (kind === "relay" && verb === "off");

export function argumentFault(verb: Pick<Verb, "args">, args: JsonObject): string | undefined {
  for (const [name, value] of Object.entries(args)) {
    const type = verb.args.get(name);
    if (!type) return unknownNameMessage("argument", name, verb.args.keys());
    const fault = typeError(type, value);
    if (fault) return `${name} ${fault}`;
  }
  const missing = [...verb.args].find(([name, type]) => !type.optional && !Object.hasOwn(args, name));
  return missing && `the argument ${missing[0]} is required`;
}
