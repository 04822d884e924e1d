import { isFinal } from "../../protocol/constants.ts";
import type { EnvelopeOf } from "../../protocol/envelope.ts";
import type { Task } from "../task.ts";
import { transition } from "../transition.ts";
import { ambiguityMessage } from "./delegation-chain.ts";
import { blocked, type RoutingContext, type SendDecision } from "./send-decision.ts";

/** Decides a worker's progress report or result. The worker needs no `may_message`, because it is answering a task. */
export function routeUpdate(
  envelope: EnvelopeOf<"result" | "task.progress">,
  { caller, tasks }: RoutingContext,
): SendDecision {
  const { recipient_id, task_id, task_state } = envelope;
  const task = tasks.get(recipient_id, task_id);
  if (task?.worker !== caller.id || task.decision === "block") {
    return blocked("task", `${caller.id} is not the worker of a task ${task_id} from ${recipient_id}`);
  }
  const acknowledgesCancel = task.state === "canceled" && task_state === "canceled";
  if (isFinal(task.state) && !acknowledgesCancel) return alreadyFinal(task);
  const updated = transition(task, { type: "updated", state: task_state });
  return { failed: [], recipients: [recipient_id], task: updated, was: task.state };
}

/** Decides a cancel. A requester may cancel its own task, and an owner may cancel any. */
export function routeCancel(
  { recipient_id, task_id, payload }: EnvelopeOf<"cancel">,
  { caller, tasks }: RoutingContext,
): SendDecision {
  const candidates = tasks
    .named(task_id)
    .filter((task) => task.worker === recipient_id && (caller.role === "owner" || task.requester === caller.id))
    .filter((task) => (payload.requester_id ?? task.requester) === task.requester);
  const task = candidates.find(({ requester }) => requester === caller.id) ?? candidates[0];
  if (!task) return blocked("task", `${recipient_id} has no task ${task_id} that ${caller.id} may cancel`);
  if (task.requester !== caller.id && candidates.length > 1) return blocked("task", ambiguityMessage(candidates));
  if (isFinal(task.state)) return alreadyFinal(task);

  const admitted = { failed: [], was: task.state };
  if (task.kind === "agent")
    return { ...admitted, recipients: [recipient_id], task: transition(task, { type: "updated", state: "canceled" }) };
  if (task.state === "working")
    return blocked("task_state", `${task.command.action} has been claimed, so it is too late to cancel`);
  // The adapter is not told. Its claim will find that the command is closed.
  return { ...admitted, recipients: [], task, cancels: task };
}

function alreadyFinal({ id, state }: Task): SendDecision {
  return blocked("task_state", `task ${id} is already ${state}, which is final`);
}
