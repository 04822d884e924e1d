// Runs each Skill's states and transitions. A step is written in the same transaction as its cause, so a crash cannot
// leave one without the other. The steps are taken in transitions.ts, clock-triggers.ts and command-steps.ts.
import type { WorldSnapshot } from "../../../core/authorization/world.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import { unknownNameMessage } from "../../../core/base/text.ts";
import type { Seconds } from "../../../core/base/time.ts";
import type { SkillEvent } from "../../../core/policy/state-machine.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { SendSkillCommand } from "../messaging/internal-commands.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { tryEach } from "../runtime/jobs.ts";
import { createClockSchedule } from "./clock-schedule.ts";
import { createClockTriggers } from "./clock-triggers.ts";
import { type CommandSteps, createCommandSteps } from "./command-steps.ts";
import type { LoadedSkill, SkillRegistry } from "./registry.ts";
import { createSkillStates } from "./skill-states.ts";
import { createTransitions } from "./transitions.ts";

export interface StateMachines extends CommandSteps {
  handlers: Handlers<"skill.reset">;
  /** The state that a Skill is in, if it has states. */
  stateOf(skill?: LoadedSkill): string | undefined;
  /** Call it when a Skill replaces another. The new Skill keeps the old one's state and timers, if it has that state too. */
  onInstall(skill: LoadedSkill, actor: string): void;
  /** Call it in the transaction that saves a fact's new value. */
  onFact(event: SkillEvent): void;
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
  const { store, journal, clock } = context;
  const { registry } = deps;
  const states = createSkillStates(context);
  const schedule = createClockSchedule(context, states);
  const clockTriggers = createClockTriggers(context, { ...deps, states, schedule });
  const transitions = createTransitions(context, { ...deps, states });
  const skillsWithTransitions = () =>
    registry.all().filter((skill) => skill.problems.length === 0 && skill.transitions.length > 0);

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
    ...createCommandSteps(context, { ...deps, states, transitions, clockTriggers }),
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
      for (const skill of skillsWithTransitions()) transitions.handleEvent(skill, event);
    },

    fireDue(): void {
      tryEach(skillsWithTransitions(), (skill) => {
        transitions.fireTimer(skill);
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
