import { formatList } from "../../base/text.ts";
import { isFinal } from "../../protocol/constants.ts";
import type { EnvelopeOf } from "../../protocol/envelope.ts";
import type { Failure, Task } from "../task.ts";
import type { RoutingContext } from "./send-decision.ts";

/** An envelope that can open a task. */
export type OpeningEnvelope = EnvelopeOf<"command" | "delegation">;

/** Finds who began the chain of delegations that this envelope continues, and the chain's length. A sender's `hop_count` can only raise that length. */
export function delegationChainOf(
  envelope: OpeningEnvelope,
  { caller, tasks }: RoutingContext,
): { origin: string; via?: string[]; hops: number; failed: Failure[] } {
  const { parent_task_id, hop_count = 0, payload } = envelope;
  const own = { origin: caller.id, hops: hop_count, failed: [] };
  if (parent_task_id === undefined) return own;

  const parents = tasks
    .named(parent_task_id)
    .filter((task) => task.kind === "agent")
    .filter((task) => task.worker === caller.id && !isFinal(task.state))
    .filter((task) => (payload.requester_id ?? task.requester) === task.requester);
  const [parent] = parents;
  if (parent && parents.length === 1) {
    const via = parent.requester === parent.origin ? parent.via : [...(parent.via ?? []), parent.requester];
    return { origin: parent.origin, via, hops: Math.max(hop_count, parent.hops + 1), failed: [] };
  }
  const reason = parent ? ambiguityMessage(parents) : `${caller.id} is not working on a task ${parent_task_id}`;
  return { ...own, failed: [{ id: "parent_task", reason }] };
}

/** Asks the sender to say which of several tasks with one id it means. */
export function ambiguityMessage(tasks: Task[]): string {
  const requesters = formatList(
    tasks.map((task) => task.requester),
    "and",
  );
  return `${requesters} each have a task ${tasks[0]?.id}; name one in payload.requester_id`;
}

/** Finds the caller's task that already has this task id. A blocked task does not count, because it never ran. */
export function taskWithSameId({ task_id }: OpeningEnvelope, { caller, tasks }: RoutingContext): Task | undefined {
  const task = tasks.get(caller.id, task_id);
  return task?.decision === "block" ? undefined : task;
}

export function idInUse({ requester, id }: Task): Failure {
  return { id: "task_id", reason: `${requester} already has a task ${id}; choose another id` };
}

/** The fields that every new task starts with. */
export function newTask({ task_id, recipient_id, context_id }: OpeningEnvelope, { caller, world }: RoutingContext) {
  return {
    requester: caller.id,
    id: task_id,
    worker: recipient_id,
    context_id,
    created_at: world.now,
    state: "submitted",
    decision: "allow",
    failed: [],
  } satisfies Partial<Task>;
}
