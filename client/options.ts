import { z } from "zod";
import { Credential } from "../core/protocol/credential.ts";
import { Args } from "../core/protocol/envelope.ts";
import type { Receipt } from "../core/tasks/task.ts";

// Checked like any other input, because a misspelt `dryRun` that was ignored would move a device.

const callback = <Given>() =>
  z.custom<(given: Given) => void>((one) => typeof one === "function", "must be a function");

export const ConnectOptions = z.strictObject({
  /** The path of a credential file, or its parsed content. */
  credential: z.union([z.string(), Credential], { error: "must be the path of a credential file, or its content" }),
  /** Where the mesh is, if not where the credential says. */
  url: z
    .string()
    .regex(/^(?!https?:)/, "must be the mesh's address, such as nats://127.0.0.1:4470")
    .optional(),
  /** Whether to reconnect for ever after losing the gateway. */
  reconnect: z.boolean().default(true),
});

export const CommandOptions = z.strictObject({
  args: Args.optional(),
  /** For people to read. It never affects the verdict. */
  note: z.string().optional(),
  lease: z.string().optional(),
  /** Repeat a command under the same id to learn what became of it, without moving the device again. */
  id: z.string().optional(),
  parentTaskId: z.string().optional(),
  dryRun: z.boolean().default(false),
  /** Whether to wait for the outcome. */
  wait: z.boolean().default(true),
  /** Told when the wait begins with one for an owner's approval. */
  onHold: callback<Receipt>().optional(),
});

export const ObserveOptions = z.strictObject({
  /** How many seconds ago it was seen, or null if that is not known. */
  age: z.number().min(0).nullable().default(0),
});

export const ReceiveOptions = z.strictObject({
  /** For an adapter: the device whose inbox to read. */
  inbox: z.string().optional(),
  /** Told what a handler threw. */
  onError: callback<unknown>().optional(),
});

export type ReceiveOptions = z.input<typeof ReceiveOptions>;
export type ConnectOptions = z.input<typeof ConnectOptions>;
export type CommandOptions = z.input<typeof CommandOptions>;
export type ObserveOptions = z.input<typeof ObserveOptions>;
