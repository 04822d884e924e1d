import { z } from "zod";
import type { JsonObject } from "../base/json.ts";
import type { Instant, Seconds } from "../base/time.ts";
import { AnyJson, oneOrMore } from "../input/validate.ts";
import { TaskState } from "../protocol/envelope.ts";
import { Action } from "../protocol/names.ts";

export const Failure = z.object({ id: z.string(), reason: z.string() });
export type Failure = z.infer<typeof Failure>;

export const Outcome = z.enum(["confirmed", "failed", "unknown", "refused", "expired", "canceled"]);
export type Outcome = z.infer<typeof Outcome>;

/** What sets off a Skill's transition. */
export const Trigger = z.union([
  z.strictObject({ fact: z.string().max(128), value: AnyJson.optional() }),
  z.strictObject({ action: Action, outcome: oneOrMore(Outcome) }),
  z.strictObject({ after_sec: z.number().min(1) }),
]);
export type Trigger = z.infer<typeof Trigger>;

export const STATE_AFTER = {
  confirmed: "completed",
  failed: "failed",
  unknown: "failed",
  refused: "rejected",
  expired: "rejected",
  canceled: "canceled",
} as const satisfies Record<Outcome, TaskState>;

/** How long a granted claim stays good, counted by the adapter from before it asked. */
export const GRANT_SECONDS: Seconds = 2;

/** For each sender, so that none can bury an owner in requests. */
export const MAX_HOLDS = 10;

export const Verdict = z.enum(["allow", "block", "hold"]);
export type Verdict = z.infer<typeof Verdict>;

/** What a command may have to pass once its guards have. */
export type Step = "review" | "approval";

/** A request to move a device: everything about it that a verdict may depend on. */
export interface Command {
  sender: string;
  origin: string;
  action: string;
  args: JsonObject;
  lease_id?: string;
}

/** The name that a device kind gives its safety move, such as "relock" or "switch_off". */
export type Safety = string;

interface TaskBase {
  requester: string;
  id: string;
  worker: string;
  context_id?: string;
  created_at: Instant;
  state: TaskState;
  decision: Verdict;
  failed: Failure[];
}

export interface AgentTask extends TaskBase {
  kind: "agent";
  origin: string;
  hops: number;
}

export interface DeviceTask extends TaskBase {
  kind: "device";
  command: Command;
  /** A safety move is the owner's configuration at work, so it skips policy and freeze. */
  safety?: Safety;
  /** An owner sent it to make a device safe. Like a safety move, it goes ahead when the store cannot be written. */
  urgent?: true;
  /** When the gateway closes the task itself: first the end of its hold, then its expiry, then the wait for a result. */
  due_at: Instant;
  passed?: Step[];
  /** While it waits for an owner: the envelope that approval would deliver, and the terms on which it waits. */
  hold?: { id: string; body: string; skill_digest?: string; named_lease?: string; expires_after_sec: Seconds };
  /** For a Skill's own command: the stay in a state during which it was sent, and what sent it. */
  cause?: { visit: string; transition: { on: Trigger; to?: string; args?: JsonObject } };
  /** The change of state that its claim made. */
  step?: { from: { state: string; since: Instant; spent?: Seconds }; visit: string };
  claimed_at?: Instant;
  outcome?: Outcome;
  reason?: string;
  late_report?: string;
}

export type Task = AgentTask | DeviceTask;

export const isHeld = (task: DeviceTask): task is DeviceTask & Required<Pick<DeviceTask, "hold">> =>
  task.hold !== undefined;

/** How audit rows name a command. */
export function aboutCommand({ requester, id, command }: DeviceTask) {
  return { requester_id: requester, task_id: id, action: command.action };
}

/** The answer to a message, and later the news of its task. */
export const Receipt = z.object({
  id: z.string(),
  decision: Verdict,
  failed: z.array(Failure),
  outcome: Outcome.nullable(),
  task_id: z.string().optional(),
  task_state: TaskState.optional(),
  requester_id: z.string().optional(),
  worker_id: z.string().optional(),
  action: z.string().optional(),
  reason: z.string().optional(),
  late_report: z.string().optional(),
  /** While it is held. */
  approval_id: z.string().optional(),
});

export type Receipt = z.infer<typeof Receipt>;

export function receiptOf(task: Task): Receipt {
  const { id, decision, failed, state, requester, worker } = task;
  const { outcome, command, reason, late_report, hold }: Partial<DeviceTask> = task.kind === "device" ? task : {};
  return {
    id,
    decision,
    failed,
    outcome: outcome ?? null,
    task_id: id,
    task_state: state,
    requester_id: requester,
    worker_id: worker,
    action: command?.action,
    reason,
    late_report,
    approval_id: hold?.id,
  };
}
