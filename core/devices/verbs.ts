// What a configured device can do and which states it can be in, worked out from its kind and its driver.

import { type Json, type JsonObject, readPath } from "../base/json.ts";
import { unknownNameMessage } from "../base/text.ts";
import type { DeviceConfig } from "../config/devices.ts";
import { typeError } from "../input/value-type.ts";
import { splitAction } from "../protocol/constants.ts";
import { argumentNamed, type Verb } from "./kind.ts";
import { kindOf, safetyMoveOf } from "./kinds/index.ts";
import { matchOf } from "./readings.ts";

export type { Verb };

/** Returns the verbs of a device's kind, including any that its driver cannot perform. */
export const verbsOf = (device: DeviceConfig): ReadonlyMap<string, Verb> => kindOf(device).verbs(device);

/**
 * Says whether a device's driver can perform one of its kind's verbs.
 * A policy may name a verb that the driver cannot perform, so that one Skill fits every lock.
 */
export function canPerform(device: DeviceConfig, verb: string): boolean {
  if (device.driver === "opener") return verb === "open" || verb === "close";
  if (device.driver === "mqtt" && device.kind === "cover" && verb === "set") return device.position !== undefined;
  if (device.driver === "mqtt" && "commands" in device) return verb === "pulse" || verb in device.commands;
  return !(device.driver === "zigbee2mqtt" && verb === "unlatch");
}

/** Lists every action that these devices can perform. */
export function actionsIn(devices: ReadonlyMap<string, DeviceConfig>): string[] {
  return [...devices].flatMap(([id, device]) =>
    [...verbsOf(device).keys()].filter((verb) => canPerform(device, verb)).map((verb) => `${verb}(${id})`),
  );
}

/** By field, the values that confirm one particular move. */
export type TargetState = Map<string, Json[]>;

/** Returns what a report must say to confirm this verb, with the command's arguments filled in. */
export function targetOf({ until }: Verb, args: JsonObject): TargetState {
  const fill = (wanted: Json) => readPath(args, [argumentNamed(wanted) ?? ""]) ?? wanted;
  return new Map(Object.entries(until).map(([field, wanted]) => [field, [wanted].flat().map(fill)]));
}

/** Says whether a device's reported state and attributes confirm a move. */
export function meets(target: TargetState, reported: JsonObject): boolean {
  return [...target].every(([field, values]) => matchOf(values, readPath(reported, [field]) ?? null) !== undefined);
}

/** Lists the states in which a device can come to rest, as far as its config tells. */
export function positionsOf(device: DeviceConfig): string[] {
  const { others = [], failures = [], isOpenEnded } = kindOf(device).states;
  const named = [...verbsOf(device).values()].flatMap(({ until }) => [until.state ?? []].flat());
  const reached = named.filter((state) => !argumentNamed(state)).map(String);
  // Only some devices of an open-ended kind have its failure states.
  return [...new Set([...reached, ...others]), ...(isOpenEnded ? [] : failures)];
}

/** Lists the values that `state.devices.<id>` can have. Returns undefined if the device may report any state. */
export function statesOf(device: DeviceConfig): string[] | undefined {
  return kindOf(device).states.isOpenEnded ? undefined : [...positionsOf(device), "offline", "unknown", "moving"];
}

/** Returns the verb that an action names, or a message that says why there is no such verb. */
export function findVerb(devices: ReadonlyMap<string, DeviceConfig>, action: string): Verb | string {
  const { verb, device: id } = splitAction(action);
  const device = devices.get(id);
  if (!device) return unknownNameMessage("device", id, devices.keys());
  const verbs = verbsOf(device);
  return verbs.get(verb) ?? `${id} is a ${kindOf(device).noun}: ${unknownNameMessage("verb", verb, verbs.keys())}`;
}

/** Says whether this is the verb of the device's safety move, such as `lock` for a lock. */
export const makesSafe = (device: DeviceConfig, verb: string) => safetyMoveOf(device)?.verb === verb;

/** Says whether this verb halts a move that is under way, as `stop` does for a cover. */
export const interrupts = (device: DeviceConfig, verb: string) => verbsOf(device).get(verb)?.interrupts === true;

/** Says whether a move of this device can be cut short, because the device can perform a verb that interrupts. */
export const canBeStopped = (device: DeviceConfig) =>
  [...verbsOf(device)].some(([name, verb]) => verb.interrupts && canPerform(device, name));

/** Says whether the owners should be alerted when this device moves with no command. An opener works a way into the home. */
export const alertsWhenMovedByHand = (device: DeviceConfig) =>
  device.driver === "opener" || !kindOf(device).isOftenMovedByHand;

/** Returns the first thing that is wrong with a command's arguments, if anything is. */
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
