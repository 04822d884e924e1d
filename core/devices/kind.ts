// What a device kind must declare. The gateway and the adapters know a kind only through this declaration.

import type { z } from "zod";
import type { Json, JsonObject } from "../base/json.ts";
import type { Seconds } from "../base/time.ts";
import type { Issue } from "../input/issues.ts";
import type { ValueType } from "../input/value-type.ts";

export interface DeviceKind<Config> {
  /** What messages call such a device, as in "front_door is a lock". */
  noun: string;
  verbs(config: Config): ReadonlyMap<string, Verb>;
  states: States;
  /**
   * For each value that a move can set: how far the reported value may be from the one that was asked for. An argument
   * sets the value that has the same name.
   */
  tolerances?(config: Config): Values;
  /** Whether people move such a device by hand all day, so that a move with no command is no cause for an alert. */
  isOftenMovedByHand?: boolean;
  /** How a device of this kind is made safe when it has been left open or on. A kind with no such move must say "none". */
  safetyMove: "none" | ((config: Config) => SafetyMove);
  /** Finds what is wrong between the keys of one device. Paths start at the device. */
  check?(config: Config): Issue[];
}

/** The config keys of a kind, beside `kind` itself and the keys of the driver. */
export interface KindKeys extends z.ZodRawShape {
  /** How long a device has to report that it has moved. */
  confirm_within: z.ZodType<Seconds>;
}

/** Declares a device kind. Its functions are given the device's config, typed by the schemas in `config`. */
export function defineKind<Keys extends KindKeys>(kind: { config: Keys } & DeviceKind<z.output<z.ZodObject<Keys>>>) {
  return kind;
}

export interface Verb {
  /** What a report must say to confirm the move: for `state` and for each attribute named, one of these values. */
  until: Record<string, Json>;
  args: Map<string, ValueType & { optional?: boolean }>;
  /** The values that the verb brings about without an argument, such as position 100 for `open`. */
  aimsAt?: Values;
  /** Whether the verb halts a move that is under way. Such a command does not wait for the one before it to end. */
  interrupts?: boolean;
}

/** The numbers that a device reports beside its state, by name, such as `position`. */
export type Values = Record<string, number>;

/** Makes a verb that takes no arguments, and is confirmed when the device reports one of these states. */
export const reaching = (...states: string[]): Verb => ({ until: { state: states }, args: new Map() });

/** Returns the argument that a value in `until` stands for, if any: `$position` stands for the argument `position`. */
export function argumentNamed(wanted: unknown): string | undefined {
  return typeof wanted === "string" && wanted.startsWith("$") ? wanted.slice(1) : undefined;
}

/** A device can be in every state that its verbs reach. This says what the verbs do not. */
export interface States {
  /** The state in which a simulated device starts. */
  initial: string;
  /** The states in which a device can rest although no verb leads there. */
  others?: string[];
  /** The states that mean that a move has failed. */
  failures?: string[];
  /** Each state that a device leaves by itself, with the state that it falls back to. */
  transient?: ReadonlyMap<string, string>;
  /** Whether a device may also report states that nothing here names. */
  isOpenEnded?: boolean;
}

export type SafetyMove = GatewayTimedMove | AdapterTimedMove;

interface SafetyMoveBase {
  /** What tasks and audit rows call the move, such as "relock". It is stored, so it must never change. */
  name: string;
  /** The verb that makes the device safe. An owner can send this verb even while the store cannot be written. */
  verb: string;
  /** The state in which the device is safe. */
  state: string;
  /**
   * If present, the move waits while the device's door is not known to be closed. `fact` is the boolean fact that the
   * config names under `key`. Without a fact, the device's own door sensor counts, if the device has one.
   */
  waitsForDoor?: { key: string; fact: string | undefined };
}

/** The usual choice. Every other verb starts a timer in the gateway's store, so the move survives any restart. */
export interface GatewayTimedMove extends SafetyMoveBase {
  timedBy: "gateway";
  /** How long after another verb the move is due. Without a delay, this device gets no safety move. */
  delay: Seconds | undefined;
  /** The config key that sets the delay, for messages. */
  delayKey: string;
}

/**
 * For a device with the verbs `on`, `off` and `pulse`. Its adapter times the move, so that a short pulse is exact and
 * ends while the gateway is away. The gateway keeps a later timer, in case the adapter dies.
 */
export interface AdapterTimedMove extends SafetyMoveBase {
  timedBy: "adapter";
  verb: "off";
  state: "off";
  /** How long a command may leave the device on. Undefined means that the command sets no limit. */
  limitAfter(verb: string, args: JsonObject): Seconds | undefined;
  /** How long the device may stay on, whoever switched it on. */
  maxOn: Seconds | undefined;
  /** Whether the adapter also switches the device off when it starts and when it stops. */
  restsOff: boolean;
}
