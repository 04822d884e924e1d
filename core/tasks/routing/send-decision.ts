import type { Evidence } from "../../authorization/decide.ts";
import type { WorldSnapshot } from "../../authorization/world.ts";
import type { Config } from "../../config/resolve.ts";
import type { Tasks } from "../../ports/store.ts";
import type { TaskState } from "../../protocol/envelope.ts";
import type { Caller } from "../../protocol/names.ts";
import type { ToolVerdict } from "../../review/verdict.ts";
import type { DeviceTask, Failure, Step, Task, Verdict } from "../task.ts";

export interface RoutingContext {
  caller: Caller;
  config: Config;
  world: WorldSnapshot;
  tasks: Pick<Tasks, "get" | "named" | "listActive">;
}

/** The envelope is admitted if nothing failed. */
export interface SendDecision {
  failed: Failure[];
  recipients: string[];
  /** The task as it stands once the envelope is admitted. */
  task?: Task;
  /** The state in which the envelope found that task, unless it opens it. */
  was?: TaskState;
  /** The device command that it takes back. */
  withdraws?: DeviceTask;
  /** What the gateway writes on the envelope. */
  stamps?: { origin_id: string; hop_count: number };
  evidence?: Evidence;
  /** What a device command's policy asks for beyond its guards, and the reviewer's answer once there is one. */
  steps?: Step[];
  review?: ToolVerdict;
}

export function decisionOf({ failed, steps }: Pick<SendDecision, "failed" | "steps">): Verdict {
  if (failed.length > 0) return "block";
  return steps?.includes("approval") ? "hold" : "allow";
}

export function blocked(id: string, reason: string): SendDecision {
  return { failed: [{ id, reason }], recipients: [] };
}
