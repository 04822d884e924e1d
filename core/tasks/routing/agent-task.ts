import { freezeFailures } from "../../authorization/decide.ts";
import type { AgentTask, Failure, Task } from "../task.ts";
import { recipientFailures } from "./allowed-recipients.ts";
import { delegationChainOf, holderOfId, idTaken, newTask, type Opening } from "./delegation-chain.ts";
import type { RoutingContext, SendDecision } from "./send-decision.ts";

/** A command or a delegation to an agent: it opens a task, or answers one that is waiting for its requester. */
export function routeAgentTask(envelope: Opening, situation: RoutingContext): SendDecision {
  const { caller, config, world } = situation;
  const { origin, hops, failed: orphaned } = delegationChainOf(envelope, situation);
  const holder = holderOfId(envelope, situation);
  const resumed = holder && isWaitingFor(envelope, holder) ? holder : undefined;
  const task: AgentTask = resumed
    ? { ...resumed, state: "working" }
    : { ...newTask(envelope, situation), kind: "agent", origin, hops };

  return {
    failed: [
      ...(holder && !resumed ? [idTaken(holder)] : []),
      ...freezeFailures(caller.id, world),
      ...recipientFailures(envelope.recipient_id, situation),
      ...orphaned,
      ...hopFailures(hops, config.limits.max_hops),
    ],
    recipients: [envelope.recipient_id],
    task,
    was: holder?.state,
    stamps: { origin_id: task.origin, hop_count: task.hops },
  };
}

function isWaitingFor({ recipient_id }: Opening, task: Task): task is AgentTask {
  return task.worker === recipient_id && (task.state === "input-required" || task.state === "auth-required");
}

function hopFailures(hops: number, limit: number): Failure[] {
  return hops <= limit
    ? []
    : [{ id: "hop_limit", reason: `this would be hop ${hops} of the chain; the limit is ${limit}` }];
}
