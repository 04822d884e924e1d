// Runs each Skill's states. Every step is part of the transaction that records its cause, so a crash cannot part them.
import { randomUUID } from "node:crypto";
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

/** Bounds a loop that runs through the world, as when a Skill's own move changes the fact that sets it off. */
const MAX_RUNS_PER_MINUTE = 20;

/** Sends a Skill's own command, and returns what blocked it. */
export type Run = (skill: string, action: string, cause: Required<DeviceTask>["cause"]) => Failure[];

export type StateMachines = ReturnType<typeof createStateMachines>;

export function createStateMachines(
  { store, journal, clock, config }: GatewayContext,
  skills: SkillRegistry,
  alerts: Alerts,
  run: Run,
) {
  const fresh = (skill: LoadedSkill): StoredSkillState => ({
    state: skill.initial ?? "",
    since: skill.installed_at,
    visit: skill.digest,
    steps: 0,
    runs: [],
  });
  const machineOf = (skill: LoadedSkill) => store.machines.get(skill.name) ?? fresh(skill);
  const running = () =>
    skills.all().filter(({ problems, transitions }) => problems.length === 0 && transitions.length > 0);

  function update(skill: LoadedSkill, change: Partial<StoredSkillState>): void {
    store.machines.put(skill.name, { ...machineOf(skill), ...change });
  }

  /** Returns the name of the new visit. */
  function enter(
    skill: LoadedSkill,
    { state, since, spent, tried_at }: SkillState,
    reason: string,
    actor = GATEWAY,
  ): string {
    const [from, visit] = [machineOf(skill).state, randomUUID()];
    update(skill, { state, since, spent, tried_at, visit, alerted: undefined });
    // Synced, since the state that it leaves may permit more, and must not come back after a power cut.
    if (from !== state)
      journal.write("synced", () =>
        journal.record({ kind: "skill_state", actor, name: skill.name, from, to: state, reason }),
      );
    return visit;
  }

  /** Once for each stay in a state. */
  function alert(skill: LoadedSkill, cause: "skill_blocked" | "skill_loop", reason: string): void {
    if (machineOf(skill).alerted === cause) return;
    update(skill, { alerted: cause });
    alerts.raise({ cause, subject: skill.name, reason: `the Skill ${skill.name} ${reason}` });
  }

  function take(skill: LoadedSkill, transition: Transition): void {
    const now = clock.now();
    const { state, steps, visit, runs: earlier } = machineOf(skill);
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
    const failed = run(skill.name, transition.run, { visit, transition });
    if (failed.length > 0)
      alert(
        skill,
        "skill_blocked",
        `could not send ${transition.run}: ${failed.map(({ reason }) => reason).join("; ")}`,
      );
  }

  function offer(skill: LoadedSkill, happening: SkillEvent): void {
    const transition = transitionOn(skill, machineOf(skill), happening);
    if (!transition) return;
    if ("fact" in happening) update(skill, { steps: 0 });
    take(skill, transition);
  }

  function reset(skill: LoadedSkill, state: string, reason: string, actor: string): void {
    enter(skill, { state, since: clock.now() }, reason, actor);
    update(skill, { steps: 0 });
  }

  const handlers: Handlers<"skill.reset"> = {
    "skill.reset"({ name, state: wanted }, caller) {
      const skill = skills.named(name);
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
    stateOf: (skill?: LoadedSkill) => (skill && skill.states.length > 0 ? machineOf(skill).state : undefined),

    /** A Skill that replaces another keeps its place, and its timers their start, if it has that state too. */
    onInstall(skill: LoadedSkill, actor: string): void {
      const kept = store.machines.get(skill.name);
      if (!kept || skills.find(skill.name)?.digest === skill.digest) return;
      if (!skill.states.includes(kept.state))
        reset(skill, skill.initial ?? "", "it was replaced by one without that state", actor);
      else enter(skill, kept, "it was replaced", actor);
      update(skill, { steps: 0 });
    },

    onFact(happening: SkillEvent): void {
      for (const skill of running()) offer(skill, happening);
    },

    /** Whether the Skill that sent this command has since left the state in which it did. */
    isOvertaken({ cause, command }: DeviceTask): boolean {
      const skill = skills.ownerOf(command.action);
      return cause !== undefined && (!skill || machineOf(skill).visit !== cause.visit);
    },

    /** Returns what the task must remember for the step to be taken back. */
    onClaim({ safety, cause, command, requester }: DeviceTask): DeviceTask["step"] {
      const skill = skills.ownerOf(command.action);
      const policy = skill?.policies.find(({ action }) => action === command.action);
      if (safety || !skill || !policy || skill.states.length + skill.transitions.length === 0) return undefined;
      const before = machineOf(skill);
      // An owner who walks past `from` is not the one whom that state was waiting for.
      const walksPast = policy.from && policy.owner_override && config().owners.includes(requester);
      const after = walksPast ? before : afterClaim(before, policy, cause?.transition, clock.now());
      update(skill, {
        alerted: undefined,
        steps: cause ? before.steps + Number(timerOf(cause.transition) !== undefined) : 0,
      });
      if (after === before) return undefined;
      const { state, since, spent } = before;
      return { from: { state, since, spent }, visit: enter(skill, after, `${command.action} from ${requester}`) };
    },

    onEnd({ safety, cause, step, command: { action } }: DeviceTask, outcome: Outcome): void {
      const skill = skills.ownerOf(action);
      if (!skill || skill.problems.length > 0) return;
      if (outcome === "failed" && step?.visit === machineOf(skill).visit)
        enter(skill, { ...step.from, tried_at: clock.now() }, `${action} failed`);
      if (cause && (outcome === "expired" || outcome === "refused"))
        alert(skill, "skill_blocked", `sent ${action}, and it was ${outcome}`);
      // A relock is the owner's doing, but a Skill that waits to lock the door will want to know of it.
      if (!safety || outcome === "confirmed") offer(skill, { action, outcome });
    },

    fireDue(): void {
      tryEach(running(), (skill) => {
        const machine = machineOf(skill);
        const due =
          machine.alerted !== "skill_loop" || machine.steps < MAX_STEPS
            ? dueTransition(skill, machine, clock.now())
            : undefined;
        const isAsking = due?.run && store.tasks.listActive().some(({ cause }) => cause?.visit === machine.visit);
        if (due && !isAsking) journal.write("lazy", () => take(skill, due));
      });
    },

    /** Moves the timers with the clock. None is left with longer to run than if it had been set now. */
    adjust(by: Seconds): void {
      const shifted = (at: number) => Math.min(at + by, clock.now());
      for (const skill of running()) {
        const { since, tried_at } = machineOf(skill);
        update(skill, { since: shifted(since), tried_at: tried_at && shifted(tried_at) });
      }
    },
  };
}
