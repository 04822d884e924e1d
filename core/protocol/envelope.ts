import { z } from "zod";
import { AnyJson } from "../input/validate.ts";
import { FINAL_STATES, OPEN_STATES } from "./constants.ts";
import { Action, Id, MessageId, Sender } from "./names.ts";

export const TaskState = z.enum([...OPEN_STATES, ...FINAL_STATES]);
export type TaskState = z.infer<typeof TaskState>;

/** The arguments of an action or a tool call, by name. */
export const Args = z.record(z.string(), AnyJson);

/** The keys of a payload that the gateway reads. Any others travel untouched, and never affect a decision. */
const Payload = z.looseObject({
  text: z.string().optional(),
  requester_id: Sender.optional(),
});

/** What the payload of a command must be when its recipient is a device. */
export const DevicePayload = z.object({
  action: Action,
  args: Args.default({}),
  lease_id: MessageId.optional(),
});

const common = {
  v: z.literal(1),
  id: MessageId,
  sender_id: Id,
  timestamp: z.union([z.number(), z.iso.datetime({ offset: true, local: true })], {
    error: "must be an ISO 8601 time or epoch seconds",
  }),
  payload: Payload,
  context_id: MessageId.optional(),
};

const addressed = { ...common, recipient_id: Id, task_id: MessageId };
const HopCount = z.int().min(0);

/** One message, as its sender writes it. */
export const Envelope = z.discriminatedUnion("type", [
  z.strictObject({
    ...addressed,
    type: z.literal("command"),
    parent_task_id: MessageId.optional(),
    hop_count: HopCount.optional(),
    /** In epoch seconds on the gateway's clock. From then on the command is neither admitted nor claimed. */
    deadline: z.number().optional(),
  }),
  z.strictObject({
    ...addressed,
    type: z.literal("delegation"),
    parent_task_id: MessageId.optional(),
    context_id: MessageId,
    hop_count: HopCount,
  }),
  z.strictObject({ ...addressed, type: z.literal("result"), task_state: z.enum(FINAL_STATES) }),
  z.strictObject({ ...addressed, type: z.literal("task.progress"), task_state: z.enum(OPEN_STATES) }),
  z.strictObject({ ...addressed, type: z.literal("cancel") }),
  z.strictObject({ ...common, type: z.literal("broadcast") }),
  z.strictObject({ ...common, type: z.literal("register") }),
  z.strictObject({ ...common, type: z.literal("heartbeat") }),
  z.strictObject({ ...common, type: z.literal("status"), agent_state: z.string().min(1).max(64) }),
  z.strictObject({ ...common, type: z.literal("log") }),
]);

export type Envelope = z.infer<typeof Envelope>;
export type EnvelopeOf<Type extends Envelope["type"]> = Extract<Envelope, { type: Type }>;

/** An envelope that is addressed to the gateway itself. */
export type GatewayEnvelope = EnvelopeOf<"register" | "heartbeat" | "status" | "log">;

/** An envelope that is bound for an inbox. */
export type RoutedEnvelope = Exclude<Envelope, GatewayEnvelope>;

/** An envelope as its recipient reads it. On commands and delegations, the gateway adds who began the chain. */
export type Delivered = RoutedEnvelope & { origin_id?: string };

export function isForGateway(envelope: Envelope): envelope is GatewayEnvelope {
  return ["register", "heartbeat", "status", "log"].includes(envelope.type);
}
