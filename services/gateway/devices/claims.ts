import { claim } from "../../../core/authorization/claim.ts";
import type { Decision } from "../../../core/authorization/decide.ts";
import type { WorldSnapshot } from "../../../core/authorization/world.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import { unknownNameMessage } from "../../../core/base/text.ts";
import type { Seconds } from "../../../core/base/time.ts";
import type { ResolvedDevice } from "../../../core/config/resolve.ts";
import { statesOf } from "../../../core/devices/verbs.ts";
import { splitAction } from "../../../core/protocol/constants.ts";
import type { Caller } from "../../../core/protocol/names.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import { aboutCommand, type DeviceTask, GRANT_SECONDS, receiptOf } from "../../../core/tasks/task.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { Facts } from "../authority/facts.ts";
import type { Leases } from "../authority/leases.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { StateMachines } from "../skills/state-machines.ts";
import type { DeviceStates } from "./device-state.ts";
import type { Outcomes } from "./outcomes.ts";
import type { SafetyTimers } from "./safety-timers.ts";

/** How long past its own deadline an adapter may take to say that it gave up. */
const RESULT_GRACE: Seconds = 3;

interface Parts {
  world: () => WorldSnapshot;
  devices: DeviceStates;
  leases: Leases;
  outcomes: Outcomes;
  facts: Facts;
  safety: SafetyTimers;
  alerts: Alerts;
  machines: StateMachines;
}

/** The gateway's side of moving a device: the claim, the result and the reports around them. */
export function claimHandlers(
  { store, journal, clock }: GatewayContext,
  { world, devices, leases, outcomes, facts, safety, alerts, machines }: Parts,
): Handlers<"claim" | "result" | "device.report" | "device.safety_move"> {
  function commandOf(
    caller: Caller,
    requester: string,
    id: string,
  ): { task: DeviceTask; device: ResolvedDevice } | undefined {
    const task = store.tasks.get(requester, id);
    return task?.kind === "device" ? { task, device: devices.drivenBy(caller, task.worker) } : undefined;
  }

  function recordClaim(task: DeviceTask, { failed, evidence }: Decision, actor: string): void {
    const granted = failed.length === 0;
    journal.record({ kind: "claim", actor, ...aboutCommand(task), granted, failed, evidence, safety: task.safety });
  }

  /** The gateway's own commands are withdrawn once their reason has gone. */
  function whyNeedless(task: DeviceTask, device: ResolvedDevice): string | undefined {
    if (task.safety) return safety.objectionTo(task, device);
    return machines.isOvertaken(task) ? "its Skill has moved on" : undefined;
  }

  /** An urgent command can pass others in its device's inbox. One of those must not undo it when the disk has room again. */
  function cancelOvertaken({ worker, created_at, requester, command }: DeviceTask): void {
    for (const other of store.tasks.dueBy(Infinity)) {
      const isEarlier = other.worker === worker && other.created_at <= created_at;
      if (isEarlier && other.state === "submitted" && !other.urgent)
        outcomes.close(other, { outcome: "canceled", reason: `${requester} sent ${command.action} after it` });
    }
  }

  /** Everything that a move costs is spent here, once, and is on disk before the adapter hears. Only a move to safety may skip the disk. */
  function grant(task: DeviceTask, device: ResolvedDevice, decision: Decision, actor: string): void {
    const now = clock.now();
    const due_at = now + GRANT_SECONDS + device.confirm_within + RESULT_GRACE;
    const write = task.safety || task.urgent ? journal.writeUrgently : journal.write;
    write("synced", () => {
      store.tasks.put({ ...task, state: "working", claimed_at: now, due_at, step: machines.onClaim(task) });
      if (decision.evidence?.lease_id) leases.spend(decision.evidence.lease_id);
      if (!task.safety) store.lastClaims.put(task.command.action, now);
      safety.onClaim(task, device);
      recordClaim(task, decision, actor);
      if (task.urgent && store.trouble() !== undefined) cancelOvertaken(task);
    });
    outcomes.movedAgain(task.worker);
  }

  return {
    claim({ requester_id, task_id, unable }, caller) {
      const found = commandOf(caller, requester_id, task_id);
      if (!found) return { kind: "closed" };
      const { task, device } = found;
      if (!task.safety && !task.urgent) facts.save();

      const verdict = claim(task, devices.isMoving(task.worker), world());
      const objection = "decision" in verdict && whyNeedless(task, device);
      if (objection) {
        outcomes.close(task, { outcome: "canceled", reason: objection });
        return { kind: "closed" };
      }
      if (verdict.kind === "granted" && unable !== undefined) {
        outcomes.close(task, { outcome: "failed", reason: unable }, caller.id);
        return { kind: "closed" };
      }
      if (verdict.kind === "granted") {
        grant(task, device, verdict.decision, caller.id);
        return { kind: "granted", action: task.command.action, args: task.command.args, valid_sec: GRANT_SECONDS };
      }
      if (verdict.kind === "refused") {
        journal.write("lazy", () => {
          recordClaim(task, verdict.decision, caller.id);
          outcomes.close(task, { outcome: "refused", failed: verdict.decision.failed });
        });
      }
      if (verdict.kind === "expired") outcomes.expire(task);
      return { kind: verdict.kind };
    },

    result({ requester_id, task_id, ...ending }, caller) {
      const { task, device } = commandOf(caller, requester_id, task_id) ?? {};
      if (!device || task?.claimed_at === undefined) {
        throw new SkillguardError(
          "invalid",
          `${requester_id}'s task ${task_id} was never claimed, so it has no result`,
        );
      }
      if (task.state !== "working") {
        const isNews = ending.outcome !== task.outcome && task.late_report === undefined;
        return receiptOf(isNews ? outcomes.noteLate(task, ending.outcome, caller.id) : task);
      }
      safety.onResult(task, device, ending.outcome);
      return receiptOf(outcomes.close(task, ending, caller.id));
    },

    "device.report"({ device: id, state, live, door }, caller) {
      const states = statesOf(devices.drivenBy(caller, id))?.filter((known) => known !== "moving");
      if (states?.includes(state) === false)
        throw new SkillguardError("invalid", unknownNameMessage("state", state, states));

      // A lock that is turned by hand is unknown for a moment on its way from unlocked to locked.
      const before = devices.lastKnown(id);
      devices.note(id, { state, door });
      if (!live || state === "offline" || state === "unknown") return {};
      outcomes.heardFrom(id, state, caller.id);
      safety.onLiveReport(id, before, state);
      return {};
    },

    "device.safety_move"(move, caller) {
      const { device } = splitAction(move.action);
      devices.drivenBy(caller, device);
      journal.write("lazy", () => {
        journal.record({ kind: "safety_move", actor: caller.id, ...move });
        alerts.raiseIfFaulty(move.action, move, caller.id);
        if (move.outcome === "confirmed") safety.onSwitchedOff(device);
      });
      return {};
    },
  };
}
