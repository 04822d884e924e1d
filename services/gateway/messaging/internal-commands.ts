// The commands that start inside the gateway. They take the same path to a device as any other.
import { randomUUID } from "node:crypto";
import type { WorldSnapshot } from "../../../core/authorization/world.ts";
import type { JsonObject } from "../../../core/base/json.ts";
import { formatInstant, type Seconds } from "../../../core/base/time.ts";
import type { SafetyMove } from "../../../core/devices/kind.ts";
import { splitAction } from "../../../core/protocol/constants.ts";
import type { EnvelopeOf } from "../../../core/protocol/envelope.ts";
import { GATEWAY, SKILL_SENDER } from "../../../core/protocol/names.ts";
import { routeDeviceCommand } from "../../../core/tasks/routing/device-command.ts";
import type { DeviceTask } from "../../../core/tasks/task.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { Run } from "../skills/state-machines.ts";
import type { RecordDecision } from "./record-decision.ts";

const CLAIM_WITHIN: Seconds = 30;

export type InternalCommands = ReturnType<typeof createInternalCommands>;

export function createInternalCommands(
  { store, journal, clock, config }: GatewayContext,
  commit: RecordDecision,
  world: () => WorldSnapshot,
) {
  function envelopeOf(sender_id: string, purpose: string, action: string, args?: JsonObject): EnvelopeOf<"command"> {
    const id = `${purpose}-${randomUUID()}`;
    const address = { sender_id, recipient_id: splitAction(action).device, task_id: id };
    return { v: 1, id, type: "command", ...address, timestamp: formatInstant(clock.now()), payload: { action, args } };
  }

  /** It passes through policy and freeze. */
  const runForSkill: Run = (skill, action, cause) => {
    const envelope = envelopeOf(SKILL_SENDER + skill, "skill", action, cause.transition.args);
    const caller = { id: envelope.sender_id, role: "agent" } as const;
    const route = routeDeviceCommand(envelope, { caller, config: config(), world: world(), tasks: store.tasks });
    const noUser = { id: "review", reason: "a Skill has no user whose request could justify this" };
    const failed = route.steps.includes("review") ? [noUser] : route.failed;
    commit(envelope, caller.id, { ...route, failed, task: { ...route.task, cause } });
    return failed;
  };

  /** It is the owner's configuration at work, so it skips both, and goes ahead on a full disk. */
  function orderSafetyMove(device: string, { name: safety, verb }: SafetyMove): void {
    const action = `${verb}(${device})`;
    const envelope = envelopeOf(GATEWAY, safety, action);
    const task: DeviceTask = {
      kind: "device",
      safety,
      requester: GATEWAY,
      id: envelope.id,
      worker: device,
      command: { sender: GATEWAY, origin: GATEWAY, action, args: {} },
      created_at: clock.now(),
      due_at: clock.now() + CLAIM_WITHIN,
      state: "submitted",
      decision: "allow",
      failed: [],
    };
    journal.writeUrgently("lazy", () => commit(envelope, GATEWAY, { failed: [], recipients: [device], task }));
  }

  return { runForSkill, orderSafetyMove };
}
