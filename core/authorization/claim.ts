import { stepsFor } from "../policy/compile.ts";
import type { DeviceTask, Failure } from "../tasks/task.ts";
import { decide, type Evaluation } from "./decide.ts";
import type { WorldSnapshot } from "./world.ts";

type Claim =
  { kind: "closed" | "already_claimed" | "expired" | "busy" } | { kind: "granted" | "refused"; evaluation: Evaluation };

/** Decides whether an adapter may move the device now. It runs just before the move: the last moment to say no. */
export function claim(task: DeviceTask, deviceIsBusy: boolean, world: WorldSnapshot): Claim {
  if (task.state !== "submitted") return { kind: task.state === "working" ? "already_claimed" : "closed" };
  if (world.now >= task.due_at) return { kind: "expired" };
  if (deviceIsBusy) return { kind: "busy" };

  // A safety move is demanded by the config, so no policy can stand in its way.
  if (task.safety) return { kind: "granted", evaluation: { failed: [] } };

  const { failed, evidence } = decide(task.command, world);
  const evaluation = { failed: [...failed, ...missedStepFailures(task, world)], evidence };
  return { kind: evaluation.failed.length === 0 ? "granted" : "refused", evaluation };
}

/** Fails a command whose policy has come to need a review or an approval since the command was sent. */
function missedStepFailures({ command, passed = [] }: DeviceTask, world: WorldSnapshot): Failure[] {
  const policy = world.policyFor(command.action);
  const missed =
    typeof policy === "object"
      ? stepsFor(policy, command.sender, world.owners).filter((step) => !passed.includes(step))
      : [];
  return missed.map((step) => ({ id: step, reason: `its policy now needs ${step}, so it must be sent again` }));
}
