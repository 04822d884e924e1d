import { stepsFor } from "../policy/compile.ts";
import type { DeviceTask, Failure } from "../tasks/task.ts";
import { type Decision, decide } from "./decide.ts";
import type { WorldSnapshot } from "./world.ts";

type Claim =
  { kind: "closed" | "already_claimed" | "expired" | "busy" } | { kind: "granted" | "refused"; decision: Decision };

/** Runs when the adapter is about to move the device: the last moment to say no. */
export function claim(task: DeviceTask, deviceIsBusy: boolean, world: WorldSnapshot): Claim {
  if (task.state !== "submitted") return { kind: task.state === "working" ? "already_claimed" : "closed" };
  if (world.now >= task.due_at) return { kind: "expired" };
  if (deviceIsBusy) return { kind: "busy" };

  if (task.safety) return { kind: "granted", decision: { failed: [] } };

  const { failed, evidence } = decide(task.command, world);
  const decision = { failed: [...failed, ...stepsMissed(task, world)], evidence };
  return { kind: decision.failed.length === 0 ? "granted" : "refused", decision };
}

/** A policy may have come to need a review or an approval since the command was admitted. */
function stepsMissed({ command, passed = [] }: DeviceTask, world: WorldSnapshot): Failure[] {
  const policy = world.policyFor(command.action);
  const missed =
    typeof policy === "object"
      ? stepsFor(policy, command.sender, world.owners).filter((step) => !passed.includes(step))
      : [];
  return missed.map((step) => ({ id: step, reason: `its policy now needs ${step}, so it must be sent again` }));
}
