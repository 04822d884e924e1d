// The life of a task. Every change to a task is one of these events, applied by `transition`.
//
// A device command:  submitted ──claimed──▶ working ──ended──▶ a final state
//                      │   ▲
//                    held approved        It can also end from `submitted` or `auth-required`.
//                      ▼   │
//                   auth-required
import type { Instant, Seconds } from "../base/time.ts";
import { FINAL_STATES, OPEN_STATES } from "../protocol/constants.ts";
import type { TaskState } from "../protocol/envelope.ts";
import { type DeviceTask, type Ending, type Failure, type HoldTerms, STATE_AFTER, type Task } from "./task.ts";

/** What can happen to a task of either kind. */
export type MessageEvent =
  /** The message that would have opened the task was blocked. */
  | { type: "blocked"; failed: Failure[] }
  /** A message from the task's worker or requester gives it this state. */
  | { type: "updated"; state: TaskState }
  /** No inbox took the last message. `was` is the state before that message, unless it opened the task. */
  | { type: "undelivered"; was: TaskState | undefined; failed: Failure[] };

/** What can happen only to a device command. */
export type CommandEvent =
  | { type: "reviewed" }
  | { type: "held"; until: Instant; hold: Omit<HoldTerms, "expires_after_sec"> }
  /** An owner has said yes. The command stays held until it is `approved`, which may take more owners. */
  | { type: "voted"; owner: string }
  /** These principals have lost their credentials, which may have been stolen, so any yes of theirs no longer counts. */
  | { type: "votes_withdrawn"; owners: string[] }
  | { type: "approved"; now: Instant; lease_id: string | undefined }
  | { type: "claimed"; now: Instant; resultDue: Instant; step: DeviceTask["step"] }
  | ({ type: "ended" } & Ending)
  | { type: "reported_late"; report: string }
  | { type: "clock_stepped"; by: Seconds };

type TaskEvent = MessageEvent | CommandEvent;

/** The states in which each event can find a task. */
const FROM: Record<TaskEvent["type"], readonly TaskState[]> = {
  blocked: ["submitted"],
  // A worker may acknowledge a cancel.
  updated: [...OPEN_STATES, "canceled"],
  undelivered: [...OPEN_STATES, ...FINAL_STATES],
  reviewed: ["submitted"],
  held: ["submitted"],
  voted: ["auth-required"],
  votes_withdrawn: ["auth-required", "submitted"],
  approved: ["auth-required"],
  claimed: ["submitted"],
  ended: OPEN_STATES,
  reported_late: FINAL_STATES,
  clock_stepped: OPEN_STATES,
};

/** Returns the task as it is after the event. An event that cannot happen in the task's state is a bug, and throws. */
export function transition(task: DeviceTask, event: TaskEvent): DeviceTask;
export function transition<Kind extends Task>(task: Kind, event: MessageEvent): Kind;
export function transition(task: Task, event: TaskEvent): Task {
  if (!FROM[event.type].includes(task.state))
    throw new Error(`the task ${task.id} is ${task.state}, so it cannot be ${event.type}`);

  switch (event.type) {
    case "blocked":
      return rejected(task, event.failed);
    case "updated":
      return { ...task, state: event.state };
    case "undelivered":
      return event.was ? { ...task, state: event.was } : rejected(task, event.failed);
    default:
      if (task.kind !== "device") throw new Error(`the task ${task.id} is no command, so it cannot be ${event.type}`);
      return commandAfter(task, event);
  }
}

const rejected = (task: Task, failed: Failure[]): Task => ({ ...task, state: "rejected", decision: "block", failed });

function commandAfter(task: DeviceTask, event: CommandEvent): DeviceTask {
  const { created_at, due_at, passed = [], approved_by = [] } = task;
  switch (event.type) {
    case "reviewed":
      return { ...task, passed: [...passed, "review"] };
    case "held": {
      // Approval gives the command the time to be claimed that it has now.
      const hold = { ...event.hold, expires_after_sec: due_at - created_at };
      return { ...task, state: "auth-required", decision: "hold", due_at: event.until, hold };
    }
    case "voted":
      return { ...task, approved_by: [...new Set([...approved_by, event.owner])] };
    case "votes_withdrawn":
      return { ...task, approved_by: approved_by.filter((owner) => !event.owners.includes(owner)) };
    case "approved":
      return {
        ...task,
        state: "submitted",
        decision: "allow",
        hold: undefined,
        passed: [...passed, "approval"],
        command: { ...task.command, lease_id: event.lease_id },
        created_at: event.now,
        due_at: event.now + (task.hold?.expires_after_sec ?? 0),
      };
    case "claimed":
      return { ...task, state: "working", claimed_at: event.now, due_at: event.resultDue, step: event.step };
    case "ended": {
      const { outcome, reason, failed = [] } = event;
      return { ...task, state: STATE_AFTER[outcome], outcome, reason, failed, hold: undefined };
    }
    case "reported_late":
      return { ...task, late_report: event.report };
    case "clock_stepped":
      return { ...task, created_at: created_at + event.by, due_at: due_at + event.by };
  }
}
