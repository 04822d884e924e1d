// Moves a Skill on as its actions are claimed and carried out, and moves it back if one fails.
import { factsStillHold } from "../../../core/authorization/transition-conditions.ts";
import type { WorldSnapshot } from "../../../core/authorization/world.ts";
import { afterClaim, timerOf } from "../../../core/policy/state-machine.ts";
import type { DeviceTask, Outcome } from "../../../core/tasks/task.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { ClockTriggers } from "./clock-triggers.ts";
import type { SkillRegistry } from "./registry.ts";
import type { SkillStates } from "./skill-states.ts";
import type { Transitions } from "./transitions.ts";

export interface CommandSteps {
  /** Says why the Skill that sent this command no longer wants it, if a Skill sent it and that is so. */
  whyUnwanted(task: DeviceTask): string | undefined;
  /** Takes the step that a granted command causes. Returns what the task must keep, so that the step can be undone. */
  onClaim(task: DeviceTask): DeviceTask["step"];
  /** Undoes the step of a command that failed, and takes any transition that waits for this outcome. */
  onEnd(task: DeviceTask, outcome: Outcome): void;
  /** Takes any transition that waits for an action which an adapter has confirmed as a safety move of its own. */
  onSafetyMove(action: string): void;
}

interface Deps {
  registry: Pick<SkillRegistry, "skillFor">;
  states: SkillStates;
  transitions: Pick<Transitions, "alert" | "handleEvent">;
  clockTriggers: Pick<ClockTriggers, "onClaim" | "onEnd">;
  world(): WorldSnapshot;
}

export function createCommandSteps({ clock, config }: GatewayContext, deps: Deps): CommandSteps {
  const { registry, states, clockTriggers, world } = deps;
  const { alert, handleEvent } = deps.transitions;

  return {
    whyUnwanted({ cause, command }: DeviceTask): string | undefined {
      if (!cause) return undefined;
      const skill = registry.skillFor(command.action);
      if (!skill || !states.stillWants(skill, cause)) return "its Skill has moved on";
      return factsStillHold(cause.transition.if, world()) ? undefined : `the "if" of its transition no longer holds`;
    },

    onClaim(task: DeviceTask): DeviceTask["step"] {
      const { safety, cause, command, requester } = task;
      const skill = registry.skillFor(command.action);
      const policy = skill?.policies.find(({ action }) => action === command.action);
      if (safety || !skill || !policy || skill.states.length + skill.transitions.length === 0) return undefined;
      clockTriggers.onClaim(skill, task);
      const before = states.get(skill);
      // The commands of one firing take one step between them.
      if (cause?.firing && cause.firing === before.firing) return before.firing_step;

      // An owner's override skips `from`, so it does not move the Skill on. The Skill is still waiting for its own sender.
      const isOverride = policy.from && policy.owner_override && config().owners.includes(requester);
      const after = isOverride ? before : afterClaim(before, policy, cause?.transition, clock.now());
      const steps = cause ? before.steps + Number(timerOf(cause.transition) !== undefined) : 0;
      states.update(skill, { alerted: undefined, steps });
      if (after === before) return undefined;
      const { state, since, spent } = before;
      const visit = states.enter(skill, after, {
        reason: `${command.action} from ${requester}`,
        firing: cause?.firing,
      });
      const step = { from: { state, since, spent }, visit };
      states.update(skill, { firing_step: step });
      return step;
    },

    onEnd(task: DeviceTask, outcome: Outcome): void {
      const {
        safety,
        cause,
        step,
        command: { action },
      } = task;
      const skill = registry.skillFor(action);
      if (!skill || skill.problems.length > 0) return;
      const firing = cause && states.stillWants(skill, cause) ? cause.firing : undefined;
      if (outcome === "failed" && step?.visit === states.get(skill).visit)
        states.enter(skill, { ...step.from, tried_at: clock.now() }, { reason: `${action} failed`, firing });
      if (cause && "at" in cause.transition.on) clockTriggers.onEnd(skill, task, outcome);
      else if (cause && (outcome === "expired" || outcome === "refused"))
        alert(skill, "skill_blocked", `sent ${action}, and it was ${outcome}`);
      // A Skill did not send a safety move, but may be waiting for the door to lock. So it hears of a confirmed one.
      if (!safety || outcome === "confirmed") handleEvent(skill, { action, outcome }, firing);
    },

    onSafetyMove(action: string): void {
      const skill = registry.skillFor(action);
      if (skill?.problems.length === 0) handleEvent(skill, { action, outcome: "confirmed" });
    },
  };
}
