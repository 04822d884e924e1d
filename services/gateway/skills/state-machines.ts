// Runs each Skill's states and transitions. A step is written in the same transaction as its cause, so a crash cannot
// leave one without the other. A "visit" is one stay in a state, and has an id of its own.
import { randomUUID } from "node:crypto";
import type { WorldSnapshot } from "../../../core/authorization/world.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import { unknownNameMessage } from "../../../core/base/text.ts";
import { MINUTE, type Seconds } from "../../../core/base/time.ts";
import { describeTrigger } from "../../../core/policy/describe.ts";
import type { Transition } from "../../../core/policy/schema.ts";
import {
  afterClaim,
  dueTransition,
  MAX_STEPS,
  type SkillEvent,
  type SkillState,
  timerOf,
  transitionOn,
} from "../../../core/policy/state-machine.ts";
import type { StoredSkillState } from "../../../core/ports/store.ts";
import { GATEWAY } from "../../../core/protocol/names.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { DeviceTask, Failure, Outcome } from "../../../core/tasks/task.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { tryEach } from "../runtime/jobs.ts";
import type { LoadedSkill, SkillRegistry } from "./registry.ts";

/** Stops a loop that runs through the world, as when a Skill's command changes the fact that triggers that command. */
const MAX_RUNS_PER_MINUTE = 20;

/** Sends a Skill's own command, and returns what blocked it. */
export type SendSkillCommand = (skill: string, action: string, cause: Required<DeviceTask>["cause"]) => Failure[];

export interface StateMachines {
  handlers: Handlers<"skill.reset">;
  /** The state that a Skill is in, if it has states. */
  stateOf(skill?: LoadedSkill): string | undefined;
  /** Whether the Skill that sent this command has since left the state in which it sent it. */
  hasMovedOn(task: DeviceTask): boolean;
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
  /** A job: takes the transitions whose timers have run out. */
  fireDue(): void;
  /** Moves the timers with a step of the clock. No timer is left with longer to run than if it had been set now. */
  shiftTimers(by: Seconds): void;
}

interface Deps {
  registry: Pick<SkillRegistry, "all" | "find" | "named" | "skillFor">;
  alerts: Pick<Alerts, "raise">;
  sendCommand: SendSkillCommand;
  world?(): WorldSnapshot;
}

export function createStateMachines(
  { store, journal, clock, config }: GatewayContext,
  { registry, alerts, sendCommand }: Deps,
): StateMachines {
  const initialState = (skill: LoadedSkill): StoredSkillState => ({
    state: skill.initial ?? "",
    since: skill.installed_at,
    visit: skill.digest,
    steps: 0,
    runs: [],
  });
  const storedState = (skill: LoadedSkill) => store.machines.get(skill.name) ?? initialState(skill);
  const skillsWithTransitions = () =>
    registry.all().filter(({ problems, transitions }) => problems.length === 0 && transitions.length > 0);

  function update(skill: LoadedSkill, change: Partial<StoredSkillState>): void {
    store.machines.put(skill.name, { ...storedState(skill), ...change });
  }

  /** Puts a Skill in a state, and returns the id of this visit. */
  function enter(
    skill: LoadedSkill,
    { state, since, spent, tried_at }: SkillState,
    reason: string,
    actor = GATEWAY,
  ): string {
    const [from, visit] = [storedState(skill).state, randomUUID()];
    update(skill, { state, since, spent, tried_at, visit, alerted: undefined });
    // Synced, since the state that it leaves may permit more, and must not come back after a power cut.
    if (from !== state)
      journal.write("synced", () =>
        journal.record({ kind: "skill_state", actor, name: skill.name, from, to: state, reason }),
      );
    return visit;
  }

  /** Raises an alert, at most once for each cause and visit. */
  function alert(skill: LoadedSkill, cause: "skill_blocked" | "skill_loop", reason: string): void {
    if (storedState(skill).alerted === cause) return;
    update(skill, { alerted: cause });
    alerts.raise({ cause, subject: skill.name, reason: `the Skill ${skill.name} ${reason}` });
  }

  function takeTransition(skill: LoadedSkill, transition: Transition): void {
    const now = clock.now();
    const { state, steps, visit, runs: earlier } = storedState(skill);
    const runs = earlier.filter((at) => Math.abs(now - at) < MINUTE);
    const isTimer = timerOf(transition) !== undefined;
    if (isTimer) update(skill, { tried_at: now });
    if (steps >= MAX_STEPS || (transition.run && runs.length >= MAX_RUNS_PER_MINUTE)) {
      alert(
        skill,
        "skill_loop",
        `is going round in circles, and has been stopped. To start it again: skillguard skill reset ${skill.name}`,
      );
      return;
    }

    // A timer whose command is blocked is waiting, and not looping. Its step is counted if the command is claimed.
    if (!(isTimer && transition.run)) update(skill, { steps: steps + 1 });
    if (!transition.run) {
      enter(skill, { state: transition.to ?? state, since: now }, describeTrigger(transition));
      return;
    }
    update(skill, { runs: [...runs, now] });
    const failed = sendCommand(skill.name, transition.run, { visit, transition });
    if (failed.length > 0)
      alert(
        skill,
        "skill_blocked",
        `could not send ${transition.run}: ${failed.map(({ reason }) => reason).join("; ")}`,
      );
  }

  function handleEvent(skill: LoadedSkill, event: SkillEvent): void {
    const transition = transitionOn(skill, storedState(skill), event);
    if (!transition) return;
    if ("fact" in event) update(skill, { steps: 0 });
    takeTransition(skill, transition);
  }

  function reset(skill: LoadedSkill, state: string, reason: string, actor: string): void {
    enter(skill, { state, since: clock.now() }, reason, actor);
    update(skill, { steps: 0 });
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
    stateOf: (skill?: LoadedSkill) => (skill && skill.states.length > 0 ? storedState(skill).state : undefined),

    onInstall(skill: LoadedSkill, actor: string): void {
      const kept = store.machines.get(skill.name);
      if (!kept || registry.find(skill.name)?.digest === skill.digest) return;
      if (!skill.states.includes(kept.state))
        reset(skill, skill.initial ?? "", "it was replaced by one without that state", actor);
      else enter(skill, kept, "it was replaced", actor);
      update(skill, { steps: 0 });
    },

    onFact(event: SkillEvent): void {
      for (const skill of skillsWithTransitions()) handleEvent(skill, event);
    },

    hasMovedOn({ cause, command }: DeviceTask): boolean {
      const skill = registry.skillFor(command.action);
      return cause !== undefined && (!skill || storedState(skill).visit !== cause.visit);
    },

    onClaim({ safety, cause, command, requester }: DeviceTask): DeviceTask["step"] {
      const skill = registry.skillFor(command.action);
      const policy = skill?.policies.find(({ action }) => action === command.action);
      if (safety || !skill || !policy || skill.states.length + skill.transitions.length === 0) return undefined;
      const before = storedState(skill);
      // An owner's override skips `from`, so it does not move the Skill on. The Skill is still waiting for its own sender.
      const isOverride = policy.from && policy.owner_override && config().owners.includes(requester);
      const after = isOverride ? before : afterClaim(before, policy, cause?.transition, clock.now());
      update(skill, {
        alerted: undefined,
        steps: cause ? before.steps + Number(timerOf(cause.transition) !== undefined) : 0,
      });
      if (after === before) return undefined;
      const { state, since, spent } = before;
      return { from: { state, since, spent }, visit: enter(skill, after, `${command.action} from ${requester}`) };
    },

    onEnd({ safety, cause, step, command: { action } }: DeviceTask, outcome: Outcome): void {
      const skill = registry.skillFor(action);
      if (!skill || skill.problems.length > 0) return;
      if (outcome === "failed" && step?.visit === storedState(skill).visit)
        enter(skill, { ...step.from, tried_at: clock.now() }, `${action} failed`);
      if (cause && (outcome === "expired" || outcome === "refused"))
        alert(skill, "skill_blocked", `sent ${action}, and it was ${outcome}`);
      // A Skill did not send a safety move, but may be waiting for the door to lock. So it hears of a confirmed one.
      if (!safety || outcome === "confirmed") handleEvent(skill, { action, outcome });
    },

    onSafetyMove(action: string): void {
      const skill = registry.skillFor(action);
      if (skill?.problems.length === 0) handleEvent(skill, { action, outcome: "confirmed" });
    },

    fireDue(): void {
      tryEach(skillsWithTransitions(), (skill) => {
        const machine = storedState(skill);
        const due =
          machine.alerted !== "skill_loop" || machine.steps < MAX_STEPS
            ? dueTransition(skill, machine, clock.now())
            : undefined;
        const awaitsCommand = due?.run && store.tasks.listActive().some(({ cause }) => cause?.visit === machine.visit);
        if (due && !awaitsCommand) journal.write("lazy", () => takeTransition(skill, due));
      });
    },

    shiftTimers(by: Seconds): void {
      const shifted = (at: number) => Math.min(at + by, clock.now());
      for (const skill of skillsWithTransitions()) {
        const { since, tried_at } = storedState(skill);
        update(skill, { since: shifted(since), tried_at: tried_at && shifted(tried_at) });
      }
    },
  };
}
