// Operations for adapters, which move devices and report on them.
import { z } from "zod";
import { ADAPTER_ALERTS } from "../../audit/alert.ts";
import { Receipt } from "../../tasks/task.ts";
import { Args } from "../envelope.ts";
import { Action, Id, MessageId, Sender } from "../names.ts";
import { Nothing, operation } from "./declare.ts";

const taskKey = { requester_id: Sender, task_id: MessageId };
const outcome = { outcome: z.enum(["confirmed", "failed", "unknown"]), reason: z.string().max(500).optional() };

/** What the gateway knows about one device, and its adapter needs to know too. */
const Briefing = z.object({
  device: Id,
  /** For a lock: the relock that is pending. An adapter that has lost the gateway makes it by itself. */
  relock: z.object({ due_in_sec: z.number(), attempts: z.number() }).optional(),
  /** For a relay with `off_when`: the sources whose last report keeps it off. */
  kept_off_by: z.array(Id).optional(),
  /** For an opener: whether its door is closed. It is absent while the contact is not heard. */
  closed: z.boolean().optional(),
});

export type Briefing = z.infer<typeof Briefing>;

export const actuationOperations = {
  claim: operation({
    summary:
      "Ask for permission to move a device. A grant is given once, and lasts `valid_sec` from the moment that you asked.",
    roles: ["adapter"],
    neededForMoves: true,
    input: z.strictObject({
      ...taskKey,
      /** Why the adapter cannot move the device. The command then fails, and costs no use of its lease. */
      unable: z.string().max(500).optional(),
    }),
    output: z.discriminatedUnion("kind", [
      z.object({ kind: z.literal("granted"), action: z.string(), args: Args, valid_sec: z.number() }),
      z.object({ kind: z.enum(["busy", "refused", "expired", "already_claimed", "closed"]) }),
    ]),
  }),
  result: operation({
    summary: "Say how a granted move ended.",
    roles: ["adapter"],
    neededForMoves: true,
    input: z.strictObject({ ...taskKey, ...outcome }),
    output: Receipt,
  }),
  "device.report": operation({
    summary: "Pass on the state of a device. `live` means that the device has just said so itself.",
    roles: ["adapter"],
    input: z.strictObject({
      device: Id,
      state: z.string().max(255),
      live: z.boolean(),
      /** Given only by a lock that has a door sensor of its own. */
      door: z.enum(["open", "closed", "unknown"]).optional(),
      /** What the device reports beside its state, such as a cover's `position`. */
      values: z.record(Id, z.number()).optional(),
    }),
    output: Nothing,
  }),
  "device.safety_move": operation({
    summary: "Record a move that the adapter made by itself, because the config demands it.",
    roles: ["adapter"],
    input: z.strictObject({
      /** A move that is reported again under the same id is recorded once. */
      id: MessageId.optional(),
      action: Action,
      cause: z.enum(["max_on", "pulse", "start_up", "shut_down", "off_when", "relock"]),
      ...outcome,
    }),
    output: Nothing,
  }),
  "adapter.heartbeat": operation({
    summary:
      "Say which run of an adapter this is, and on what config. If two run at once, the older is told that it is `superseded`.",
    roles: ["adapter"],
    neededForMoves: true,
    input: z.strictObject({ instance: MessageId, uptime_sec: z.number().min(0), digest: z.string().max(64) }),
    output: z.object({
      superseded: z.boolean(),
      /**
       * Safety moves that wait for a claim, and each `stop` that does.
       * They are named here too, since an inbox can be full, slow or unwritable.
       */
      safety_moves: z.array(z.object({ device: Id, ...taskKey })).optional(),
      briefings: z.array(Briefing).optional(),
    }),
  }),
  "adapter.alert": operation({
    summary: "Record a problem with this adapter, or with one of its devices or sensors.",
    roles: ["adapter"],
    input: z.strictObject({ cause: z.enum(ADAPTER_ALERTS), subject: Id.optional(), reason: z.string().max(500) }),
    output: Nothing,
  }),
};
