// Fires the transitions that have `on: { at }`. A day's command counts as done when it is claimed, and not when it is
// sent. So a crash between the two sends the command again, and no crash can make the device move twice.
import { randomUUID } from "node:crypto";
import { factsStillHold, judgeInWorld, readsDoubtfulState } from "../../../core/authorization/transition-conditions.ts";
import type { WorldSnapshot } from "../../../core/authorization/world.ts";
import { formatDuration, HOUR, MINUTE, type Seconds } from "../../../core/base/time.ts";
import { type ClockTrigger, chooseTransition, clockTriggersIn } from "../../../core/policy/clock-trigger.ts";
import { skipsGuards } from "../../../core/policy/compile.ts";
import type { Transition } from "../../../core/policy/schema.ts";
import { failsOneOf } from "../../../core/protocol/checks.ts";
import { splitAction } from "../../../core/protocol/constants.ts";
import { SKILL_SENDER } from "../../../core/protocol/names.ts";
import type { DeviceTask, Failure, Outcome } from "../../../core/tasks/task.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { SendSkillCommand } from "../messaging/internal-commands.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { type ClockSchedule, keyOf } from "./clock-schedule.ts";
import type { LoadedSkill } from "./registry.ts";
import type { SkillStates } from "./skill-states.ts";

/** Whether a failure passes with time, or when an owner acts. A command that has only such failures is sent again. */
const isTemporary = failsOneOf("opener", "off_when", "cooldown", "budget", "max_change", "frozen", "sensor", "clock");
/** How long a trigger may wait before the owners are told. After a restart, sensors must report and doors must settle. */
const ALERT_IF_STUCK_FOR: Seconds = 3 * MINUTE;
/** A trigger that was missed longer ago than this is no longer news. */
const ALERT_IF_MISSED_WITHIN: Seconds = 12 * HOUR;
const FIRST_RETRY: Seconds = 30;
const SLOWEST_RETRY: Seconds = 5 * MINUTE;

export interface ClockTriggers {
  /** Fires what is due. It writes nothing while nothing is. */
  fireDue(skill: LoadedSkill): void;
  /** Call it in the transaction that grants a claim. */
  onClaim(skill: LoadedSkill, task: DeviceTask): void;
  /** Gives up a command that ended with no claim, unless another attempt could succeed. */
  onEnd(skill: LoadedSkill, task: DeviceTask, outcome: Outcome): void;
}

interface Deps {
  states: SkillStates;
  schedule: ClockSchedule;
  world(): WorldSnapshot;
  alerts: Pick<Alerts, "raise">;
  sendCommand: SendSkillCommand;
}

/** What this run has tried for one day's trigger. The times are on the monotonic clock. */
interface Attempts {
  day: string;
  began: Seconds;
  retryAt: Seconds;
  hasAlerted?: true;
}

export function createClockTriggers(
  { store, journal, clock }: GatewayContext,
  { states, schedule, world, alerts, sendCommand }: Deps,
): ClockTriggers {
  const attempts = new Map<string, Attempts>();

  function attemptsAt(skill: LoadedSkill, trigger: ClockTrigger): Attempts {
    const [key, { day }] = [keyOf(skill, trigger), schedule.latest(trigger)];
    const known = attempts.get(key);
    const current = known?.day === day ? known : { day, began: clock.monotonic(), retryAt: 0 };
    attempts.set(key, current);
    return current;
  }

  /** Tells the owners that a trigger has not fired, at most once a day. */
  function alert(skill: LoadedSkill, trigger: ClockTrigger, why: string): void {
    const tried = attemptsAt(skill, trigger);
    if (tried.hasAlerted) return;
    const job = trigger.action ? `carried out ${trigger.action}` : "changed its state";
    const reason = `the Skill ${skill.name} has not ${job}, which was due at ${trigger.time}: ${why}`;
    alerts.raise({ cause: "skill_blocked", subject: skill.name, reason });
    tried.hasAlerted = true;
  }

  /** Deals with one trigger. `state` is the Skill's state before any trigger of this time fired. */
  function consider(skill: LoadedSkill, trigger: ClockTrigger, state: string, firing: string): void {
    const chosen = chooseTransition(trigger, state, (conditions) => judgeInWorld(conditions, world(), state));
    if (schedule.isTooLate(trigger)) {
      const late = clock.now() - schedule.latest(trigger).at;
      if (chosen && late < ALERT_IF_MISSED_WITHIN)
        alert(skill, trigger, `that was ${formatDuration(late)} ago, which is too late. It is due again tomorrow`);
      schedule.miss(skill, trigger);
      return;
    }
    if (!chosen) {
      schedule.finish(skill, trigger);
      return;
    }

    const tried = attemptsAt(skill, trigger);
    const waited = clock.monotonic() - tried.began;
    if (chosen.doubts) {
      if (waited >= ALERT_IF_STUCK_FOR) alert(skill, trigger, `its "if" cannot be judged: ${chosen.doubts.join("; ")}`);
    } else if (clock.monotonic() >= tried.retryAt) {
      journal.write("lazy", () => fire(skill, trigger, chosen.transition, firing));
      tried.retryAt = clock.monotonic() + Math.min(Math.max(FIRST_RETRY, waited), SLOWEST_RETRY);
    }
  }

  function fire(skill: LoadedSkill, trigger: ClockTrigger, transition: Transition, firing: string): void {
    const { action, time } = trigger;
    const { state, visit } = states.get(skill);
    // The clock gives the Skill a new reason to act, as a fact does.
    states.update(skill, { steps: 0 });
    if (action === undefined) {
      states.enter(skill, { state: transition.to ?? state, since: clock.now() }, { reason: `at ${time}` });
      schedule.finish(skill, trigger);
      return;
    }
    finishOvertaken(skill, trigger, splitAction(action).device);
    const failed = sendCommand(skill.name, action, { visit, transition, firing });
    if (failed.length > 0) onRefusal(skill, trigger, action, failed);
  }

  /** Ends the day if the policy's own conditions say no. Any other obstacle may pass, so the trigger stays due. */
  function onRefusal(skill: LoadedSkill, trigger: ClockTrigger, action: string, failed: Failure[]): void {
    const mayPass = failed.every(isTemporary) || lacksEvidence(skill, action);
    const isStuck = clock.monotonic() - attemptsAt(skill, trigger).began >= ALERT_IF_STUCK_FOR;
    // Only an owner can end a freeze, so there is no point in waiting to tell them.
    if (!mayPass || isStuck || failed.some(failsOneOf("frozen")))
      alert(skill, trigger, failed.map(({ reason }) => reason).join("; "));
    if (!mayPass) schedule.finish(skill, trigger);
  }

  /** Gives up the earlier triggers that still wait to move the same device. They must not undo this one afterwards. */
  function finishOvertaken(skill: LoadedSkill, trigger: ClockTrigger, device: string): void {
    for (const other of schedule.outstanding(skill)) {
      const isEarlier = schedule.latest(other).at < schedule.latest(trigger).at;
      if (isEarlier && other.action && splitAction(other.action).device === device) schedule.finish(skill, other);
    }
  }

  /** Whether the action's policy may have said no only for want of a report, as it does just after a restart. */
  function lacksEvidence(skill: LoadedSkill, action: string): boolean {
    const policy = skill.policies.find((candidate) => candidate.action === action);
    if (!policy) return false;
    const guards = skipsGuards(policy, SKILL_SENDER + skill.name, []) ? [] : policy.guards;
    return readsDoubtfulState([...guards, ...policy.deny], world(), states.get(skill).state);
  }

  /** Whether a command that was never claimed is worth sending again. An owner's no, or silence, is final. */
  function mayRetry(skill: LoadedSkill, task: DeviceTask, outcome: Outcome): boolean {
    const { cause, hold, due_at } = task;
    if (outcome !== "canceled") return !hold || (outcome === "expired" && clock.now() < due_at);
    // If the Skill's state or the facts have changed, the transition is judged afresh.
    return cause !== undefined && !(states.stillWants(skill, cause) && factsStillHold(cause.transition.if, world()));
  }

  return {
    fireDue(skill) {
      const due = schedule.outstanding(skill);
      for (const time of new Set(due.map((trigger) => trigger.time))) {
        const open = store.tasks.listActive().filter(({ requester }) => requester === SKILL_SENDER + skill.name);
        // The claim of an earlier time's command may change the Skill's state, so a later time waits for that claim.
        const unclaimed = open.filter(({ state, hold }) => state === "submitted" && !hold);
        if (unclaimed.some((task) => (triggerOf(skill, task)?.time ?? time) !== time)) return;

        const [{ state }, firing] = [states.get(skill), randomUUID()];
        for (const trigger of due.filter((trigger) => trigger.time === time))
          if (!open.some((task) => triggerOf(skill, task) === trigger)) consider(skill, trigger, state, firing);
      }
    },

    onClaim(skill, task) {
      const trigger = triggerOf(skill, task);
      if (trigger) schedule.finish(skill, trigger);
    },

    onEnd(skill, task, outcome) {
      const trigger = triggerOf(skill, task);
      if (!trigger || task.claimed_at !== undefined) return;
      if (outcome === "refused" && !task.hold) {
        onRefusal(skill, trigger, task.command.action, store.tasks.get(task.requester, task.id)?.failed ?? []);
        return;
      }
      // A restart, a step of the clock or a change of state says nothing against the command, so it is sent again at once.
      const wasInterrupted = outcome === "canceled" || (outcome === "expired" && clock.now() < task.due_at);
      if (wasInterrupted) attemptsAt(skill, trigger).retryAt = 0;
      else if (outcome !== "failed") alert(skill, trigger, `the command was ${outcome}`);
      if (!mayRetry(skill, task, outcome)) schedule.finish(skill, trigger);
    },
  };
}

/** The trigger that sent a command, if a clock trigger did. */
function triggerOf(skill: LoadedSkill, { cause, command }: DeviceTask): ClockTrigger | undefined {
  const on = cause?.transition.on;
  const time = on && "at" in on ? on.at.padStart(5, "0") : undefined;
  return clockTriggersIn(skill.transitions).find(
    (trigger) => trigger.time === time && trigger.action === command.action,
  );
}
