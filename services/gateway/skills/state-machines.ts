// Runs each Skill's states and transitions. A step is written in the same transaction as its cause, so a crash cannot
// leave one without the other. Transitions that wait for a time of day are fired by clock-triggers.ts.
import { randomUUID } from "node:crypto";
import { factsStillHold, judgeInWorld } from "../../../core/authorization/transition-conditions.ts";
import type { WorldSnapshot } from "../../../core/authorization/world.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import { unknownNameMessage } from "../../../core/base/text.ts";
import { MINUTE, type Seconds } from "../../../core/base/time.ts";
import { describeTrigger } from "../../../core/policy/describe.ts";
import { actionsRunBy } from "../../../core/policy/groups.ts";
import type { Transition } from "../../../core/policy/schema.ts";
import {
  afterClaim,
  dueTransition,
  MAX_STEPS,
  type SkillEvent,
  timerOf,
  transitionOn,
} from "../../../core/policy/state-machine.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { DeviceTask, Outcome } from "../../../core/tasks/task.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { SendSkillCommand } from "../messaging/internal-commands.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { tryEach } from "../runtime/jobs.ts";
import { createClockSchedule } from "./clock-schedule.ts";
import { createClockTriggers } from "./clock-triggers.ts";
import type { LoadedSkill, SkillRegistry } from "./registry.ts";
import { createSkillStates } from "./skill-states.ts";

/** Stops a loop that runs through the world, as when a Skill's command changes the fact that triggers that command. */
const MAX_RUNS_PER_MINUTE = 20;

export interface StateMachines {
  handlers: Handlers<"skill.reset">;
  /** The state that a Skill is in, if it has states. */
  stateOf(skill?: LoadedSkill): string | undefined;
  /** Says why the Skill that sent this command no longer wants it, if a Skill sent it and that is so. */
  whyUnwanted(task: DeviceTask): string | undefined;
  /** Call it when a Skill replaces another. The new Skill keeps the old one's state and timers, if it has that state too. */
  onInstall(skill: LoadedSkill, actor: string): void;
  /** Call it in the transaction that saves a fact's new value. */
  onFact(event: SkillEvent): void;
  /** Takes the step that a granted command causes. Returns what the task must keep, so that the step can be undone. */
  onClaim(task: DeviceTask): DeviceTask["step"];
  /** Undoes the step of a command that failed, and takes any transition that waits for this outcome. */
  onEnd(task: DeviceTask, outcome: Outcome): void;
  /** Takes any transition that waits for an action which an adapter has confirmed as a safety move of its own. */
  onSafetyMove(action: string): void;
  /** A job: takes the transitions whose timers have run out, or whose time of day has come. */
  fireDue(): void;
  /**
   * Moves the timers with a step of the clock. No timer is left with longer to run than if it had been set now.
   * `wasSynchronised` says whether the clock could be trusted before the step.
   */
  shiftTimers(by: Seconds, wasSynchronised: boolean): void;
}

interface Deps {
  registry: Pick<SkillRegistry, "all" | "find" | "named" | "skillFor">;
  alerts: Pick<Alerts, "raise">;
  sendCommand: SendSkillCommand;
  world(): WorldSnapshot;
}

export function createStateMachines(context: GatewayContext, deps: Deps): StateMachines {
  const { store, journal, clock, config } = context;
  const { registry, alerts, sendCommand, world } = deps;
  const states = createSkillStates(context);
  const schedule = createClockSchedule(context, states);
  const clockTriggers = createClockTriggers(context, { ...deps, states, schedule });
  const skillsWithTransitions = () =>
    registry.all().filter(({ problems, transitions }) => problems.length === 0 && transitions.length > 0);

  /** Raises an alert, at most once for each cause and visit. */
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

  function reset(skill: LoadedSkill, state: string, reason: string, actor: string): void {
    states.enter(skill, { state, since: clock.now() }, { reason, actor });
    states.update(skill, { steps: 0 });
  }

  const handlers: Handlers<"skill.reset"> = {
    "skill.reset"({ name, state: wanted }, caller) {
      const skill = registry.named(name);
      const state = wanted ?? skill.initial;
      if (state === undefined) throw new SkillguardError("invalid", `the Skill ${name} has no states`);
      if (!skill.states.includes(state))
        throw new SkillguardError("invalid", unknownNameMessage("state", state, skill.states));
      journal.write("synced", () => reset(skill, state, `${caller.id} reset it`, caller.id));
      return { name, state };
    },
  };

  return {
    handlers,
    stateOf: (skill?: LoadedSkill) => (skill && skill.states.length > 0 ? states.get(skill).state : undefined),

    onInstall(skill: LoadedSkill, actor: string): void {
      const [kept, old] = [store.machines.get(skill.name), registry.find(skill.name)];
      if (old) schedule.onReplace(old, skill);
      if (!kept || old?.digest === skill.digest) return;
      if (!skill.states.includes(kept.state))
        reset(skill, skill.initial ?? "", "it was replaced by one without that state", actor);
      else states.enter(skill, kept, { reason: "it was replaced", actor });
      states.update(skill, { steps: 0 });
    },

    onFact(event: SkillEvent): void {
      for (const skill of skillsWithTransitions()) handleEvent(skill, event);
    },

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

    fireDue(): void {
      tryEach(skillsWithTransitions(), (skill) => {
        fireTimer(skill);
        clockTriggers.fireDue(skill);
      });
    },

    shiftTimers(by: Seconds, wasSynchronised: boolean): void {
      const shifted = (at: number) => Math.min(at + by, clock.now());
      for (const skill of skillsWithTransitions()) {
        const { since, tried_at } = states.get(skill);
        states.update(skill, { since: shifted(since), tried_at: tried_at && shifted(tried_at) });
      }
      schedule.onClockStep(skillsWithTransitions(), by, wasSynchronised);
    },
  };
}
