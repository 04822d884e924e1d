import { freezeFailures } from "../../authorization/decide.ts";
import { suspensionFailures } from "../../authorization/suspension.ts";
import type { AgentTask, Failure, Task } from "../task.ts";
import { transition } from "../transition.ts";
import { recipientFailures } from "./allowed-recipients.ts";
import { delegationChainOf, idInUse, newTask, type OpeningEnvelope, taskWithSameId } from "./delegation-chain.ts";
import type { RoutingContext, SendDecision } from "./send-decision.ts";

/** Decides a command or a delegation to an agent. It opens a task, or resumes a task that was waiting for its requester. */
export function routeAgentTask(envelope: OpeningEnvelope, context: RoutingContext): SendDecision {
  const { caller, config, world } = context;
  const { origin, via, hops, failed: parentFailures } = delegationChainOf(envelope, context);
  const existing = taskWithSameId(envelope, context);
  const resumed = existing && isWaitingFor(envelope, existing) ? existing : undefined;
  const task: AgentTask = resumed
    ? transition(resumed, { type: "updated", state: "working" })
    : { ...newTask(envelope, context), kind: "agent", origin, via, hops };

  return {
    failed: [
      ...(existing && !resumed ? [idInUse(existing)] : []),
      ...freezeFailures(caller.id, world),
      ...suspensionFailures({ sender: caller.id, origin: task.origin, via: task.via }, world),
      ...recipientFailures(envelope.recipient_id, context),
      ...parentFailures,
      ...hopFailures(hops, config.limits.max_hops),
    ],
    recipients: [envelope.recipient_id],
    task,
    was: existing?.state,
    stamps: { origin_id: task.origin, hop_count: task.hops },
  };
}

function isWaitingFor({ recipient_id }: OpeningEnvelope, task: Task): task is AgentTask {
  return task.worker === recipient_id && (task.state === "input-required" || task.state === "auth-required");
}

function hopFailures(hops: number, limit: number): Failure[] {
  return hops <= limit
    ? []
    : [{ id: "hop_limit", reason: `this would be hop ${hops} of the chain; the limit is ${limit}` }];
}
