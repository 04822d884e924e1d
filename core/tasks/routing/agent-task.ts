import { freezeFailures } from "../../authorization/decide.ts";
import type { AgentTask, Failure, Task } from "../task.ts";
import { reachFailures } from "./allowed-recipients.ts";
import { holderOfId, idTaken, lineageOf, newTask, type Opening } from "./delegation-chain.ts";
import type { Route, Situation } from "./send-decision.ts";

/** A command or a delegation to an agent: it opens a task, or answers one that is waiting for its requester. */
export function routeAgentTask(envelope: Opening, situation: Situation): Route {
  const { caller, config, world } = situation;
  const { origin, hops, failed: orphaned } = lineageOf(envelope, situation);
  const holder = holderOfId(envelope, situation);
  const resumed = holder && isWaitingFor(envelope, holder) ? holder : undefined;
  const task: AgentTask = resumed
    ? { ...resumed, state: "working" }
    : { ...newTask(envelope, situation), kind: "agent", origin, hops };

  return {
    failed: [
      ...(holder && !resumed ? [idTaken(holder)] : []),
      ...freezeFailures(caller.id, world),
      ...reachFailures(envelope.recipient_id, situation),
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
