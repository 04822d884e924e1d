// Takes the transition that an event or a timer calls for, and stops a Skill that goes round in circles.
import { randomUUID } from "node:crypto";
import { judgeInWorld } from "../../../core/authorization/transition-conditions.ts";
import type { WorldSnapshot } from "../../../core/authorization/world.ts";
import { MINUTE } from "../../../core/base/time.ts";
import { describeTrigger } from "../../../core/policy/describe.ts";
import { actionsRunBy } from "../../../core/policy/groups.ts";
import type { Transition } from "../../../core/policy/schema.ts";
import {
  dueTransition,
  MAX_STEPS,
  type SkillEvent,
  timerOf,
  transitionOn,
} from "../../../core/policy/state-machine.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { SendSkillCommand } from "../messaging/internal-commands.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { LoadedSkill } from "./registry.ts";
import type { SkillStates } from "./skill-states.ts";

/** Stops a loop that runs through the world, as when a Skill's command changes the fact that triggers that command. */
const MAX_RUNS_PER_MINUTE = 20;

export interface Transitions {
  /** Takes the transition that waits for this event, if there is one. `causedBy` is the firing that led to the event. */
  handleEvent(skill: LoadedSkill, event: SkillEvent, causedBy?: string): void;
  /** Takes the transition whose timer has run out, if there is one. */
  fireTimer(skill: LoadedSkill): void;
  /** Raises an alert, at most once for each cause and visit. */
  alert(skill: LoadedSkill, cause: "skill_blocked" | "skill_loop", reason: string): void;
}

interface Deps {
  states: SkillStates;
  alerts: Pick<Alerts, "raise">;
  sendCommand: SendSkillCommand;
  world(): WorldSnapshot;
}

export function createTransitions(
  { store, journal, clock }: GatewayContext,
  { states, alerts, sendCommand, world }: Deps,
): Transitions {
  function alert(skill: LoadedSkill, cause: "skill_blocked" | "skill_loop", reason: string): void {
    const { alerted } = states.get(skill);
    if (alerted === cause) return;
    journal.write("lazy", () => {
      states.update(skill, { alerted: cause });
      alerts.raise({ cause, subject: skill.name, reason: `the Skill ${skill.name} ${reason}` });
    });
  }

  /**
   * Returns a test of a transition's `if`. An `if` that cannot be judged does not hold. A timer then goes on waiting, but
   * an event is lost, so the owners are told of that.
   */
  const holdsFor = (skill: LoadedSkill) => (transition: Transition) => {
    const truth = !transition.if || judgeInWorld(transition.if, world(), states.get(skill).state);
    if (typeof truth === "boolean") return truth;
    const why = `its "if" cannot be judged: ${truth.doubts.join("; ")}`;
    if (timerOf(transition) === undefined && !states.get(skill).alerted)
      alert(skill, "skill_blocked", `did not act ${describeTrigger(transition)}, because ${why}`);
    return false;
  };

  /** `causedBy` is the firing whose command's outcome set off this transition, if any. */
  function takeTransition(skill: LoadedSkill, transition: Transition, causedBy?: string): void {
    const now = clock.now();
    const { state, steps, visit, runs: earlier } = states.get(skill);
    const runs = earlier.filter((at) => Math.abs(now - at) < MINUTE);
    const isTimer = timerOf(transition) !== undefined;
    if (isTimer) states.update(skill, { tried_at: now });
    if (steps >= MAX_STEPS || (transition.run && runs.length >= MAX_RUNS_PER_MINUTE)) {
      const advice = `To start it again: skillguard skill reset ${skill.name}`;
      alert(skill, "skill_loop", `is going round in circles, and has been stopped. ${advice}`);
      return;
    }

    // A timer whose command is blocked is waiting, and not looping. Its step is counted if the command is claimed.
    if (!(isTimer && transition.run)) states.update(skill, { steps: steps + 1 });
    if (!transition.run) {
      const entry = { reason: describeTrigger(transition), firing: causedBy };
      states.enter(skill, { state: transition.to ?? state, since: now }, entry);
      return;
    }
    states.update(skill, { runs: [...runs, now] });
    const cause = { visit, transition, firing: randomUUID() };
    const blocked = actionsRunBy(transition).flatMap((action) => {
      const reasons = sendCommand(skill.name, action, cause).map(({ reason }) => reason);
      return reasons.length > 0 ? `could not send ${action}: ${reasons.join("; ")}` : [];
    });
    if (blocked.length > 0) alert(skill, "skill_blocked", blocked.join(", and "));
  }

  function handleEvent(skill: LoadedSkill, event: SkillEvent, causedBy?: string): void {
    const transition = transitionOn(skill, states.get(skill), event, holdsFor(skill));
    if (!transition) return;
    if ("fact" in event) states.update(skill, { steps: 0 });
    takeTransition(skill, transition, causedBy);
  }

  function fireTimer(skill: LoadedSkill): void {
    const machine = states.get(skill);
    if (machine.alerted === "skill_loop" && machine.steps >= MAX_STEPS) return;
    const due = dueTransition(skill, machine, clock.now(), holdsFor(skill));
    const awaitsCommand =
      due?.run && store.tasks.listActive().some(({ cause }) => cause && states.stillWants(skill, cause));
    if (due && !awaitsCommand) journal.write("lazy", () => takeTransition(skill, due));
  }

  return { handleEvent, fireTimer, alert };
}
