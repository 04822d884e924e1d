// The client's options.
// They are checked like any other input, because ignoring a misspelt `dryRun` would move a device.
import { z } from "zod";
import { Credential } from "../core/protocol/credential.ts";
import { Args } from "../core/protocol/envelope.ts";
import { GivenTime } from "../core/protocol/operations/time.ts";
import type { Receipt } from "../core/tasks/task.ts";

const callback = <Argument>() =>
  z.custom<(argument: Argument) => void>((value) => typeof value === "function", "must be a function");

export const ConnectOptions = z.strictObject({
  /** The path of a credential file, or its parsed content. */
  credential: z.union([z.string(), Credential], { error: "must be the path of a credential file, or its content" }),
  /** The broker's address, if it is not the one in the credential. */
  url: z
    .string()
    .regex(/^(?!https?:)/, "must be the mesh's address, such as nats://127.0.0.1:4470")
    .optional(),
  /** Whether to reconnect for ever after losing the gateway. */
  reconnect: z.boolean().default(true),
});

export const CommandOptions = z.strictObject({
  args: Args.optional(),
  /** A note for people to read. It never affects the decision. */
  note: z.string().optional(),
  /** The id of a lease, if only that lease should be used. */
  lease: z.string().optional(),
  /** Repeat a command under the same id to learn what became of it, without moving the device again. */
  id: z.string().optional(),
  parentTaskId: z.string().optional(),
  /** Only asks what the decision would be. Nothing moves. */
  dryRun: z.boolean().default(false),
  /** For an owner's dry run: the time to judge at, in ISO 8601 or epoch seconds. */
  at: GivenTime.optional(),
  /** For an owner's dry run: the agent to judge as. */
  agent: z.string().optional(),
  /** Whether to wait for the outcome. */
  wait: z.boolean().default(true),
  /** Called if the command is held, before the wait for an owner's approval begins. */
  onHold: callback<Receipt>().optional(),
});

export const ObserveOptions = z.strictObject({
  /** How many seconds ago the value was seen, or null if that is not known. */
  age: z.number().min(0).nullable().default(0),
});

export const ReceiveOptions = z.strictObject({
  /** For an adapter: the device whose inbox to read. */
  inbox: z.string().optional(),
  /** Called with whatever a handler throws. */
  onError: callback<unknown>().optional(),
});

export type ReceiveOptions = z.input<typeof ReceiveOptions>;
export type ConnectOptions = z.input<typeof ConnectOptions>;
export type CommandOptions = z.input<typeof CommandOptions>;
export type ObserveOptions = z.input<typeof ObserveOptions>;
