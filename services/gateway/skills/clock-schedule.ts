// Remembers which day each clock trigger has dealt with, so that it fires once a day through restarts and clock steps.
import type { Seconds } from "../../../core/base/time.ts";
import { type ClockTrigger, clockTriggersIn, latenessFor } from "../../../core/policy/clock-trigger.ts";
import { isOutstanding, type Occurrence, occurrenceOf } from "../../../core/policy/occurrence.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { LoadedSkill } from "./registry.ts";
import type { SkillStates } from "./skill-states.ts";

export interface ClockSchedule {
  /** The latest occurrence of a trigger that is not in the future. */
  latest(trigger: ClockTrigger): Occurrence;
  /** The triggers that have yet to deal with their latest occurrence, earliest first. */
  outstanding(skill: LoadedSkill): ClockTrigger[];
  /** Records that a trigger has dealt with its latest occurrence, whether or not it fired. */
  finish(skill: LoadedSkill, trigger: ClockTrigger): void;
  isTooLate(trigger: ClockTrigger): boolean;
  /** Records that it was too late. Unlike `finish`, this lets the trigger fire if the clock turns out to have been ahead. */
  miss(skill: LoadedSkill, trigger: ClockTrigger): void;
  /** Call it when a Skill replaces another. A trigger that the new Skill adds does not fire for a time that has passed. */
  onReplace(old: LoadedSkill, next: LoadedSkill): void;
  onClockStep(skills: LoadedSkill[], by: Seconds, wasSynchronised: boolean): void;
}

export const keyOf = (skill: LoadedSkill, { time, action = "" }: ClockTrigger) => `${skill.name} ${time} ${action}`;

export function createClockSchedule(
  { store, journal, clock, config }: GatewayContext,
  states: SkillStates,
): ClockSchedule {
  /** By timezone and time of day. The calendar is slow to ask, and the job runs four times a second. */
  const occurrences = new Map<string, ReturnType<typeof occurrenceOf>>();

  function latest({ time }: ClockTrigger): Occurrence {
    const [now, { timezone }] = [clock.now(), config()];
    const known = occurrences.get(`${timezone} ${time}`);
    if (known && known.at <= now && now < known.next) return known;
    const occurrence = occurrenceOf(time, now, timezone);
    occurrences.set(`${timezone} ${time}`, occurrence);
    return occurrence;
  }

  const isTooLate = (trigger: ClockTrigger) => clock.now() - latest(trigger).at > latenessFor(trigger.action);
  const missKeyOf = (skill: LoadedSkill, trigger: ClockTrigger) => `${keyOf(skill, trigger)} missed`;
  const wasMissed = (skill: LoadedSkill, trigger: ClockTrigger) =>
    isTooLate(trigger) && store.clockTriggers.get(missKeyOf(skill, trigger))?.day === latest(trigger).day;

  function record(key: string, trigger: ClockTrigger): void {
    journal.write("lazy", () => store.clockTriggers.put(key, { day: latest(trigger).day, at: clock.now() }));
  }

  const armedAt = (skill: LoadedSkill) => states.get(skill).armed_at ?? skill.installed_at;

  /** A Skill that was installed while the clock was ahead must not wait for that date to come. */
  function armByNow(skill: LoadedSkill): void {
    if (clock.synchronised() && armedAt(skill) > clock.now())
      journal.write("lazy", () => states.update(skill, { armed_at: clock.now() }));
  }

  return {
    latest,

    outstanding(skill) {
      const triggers = clockTriggersIn(skill.transitions);
      if (triggers.length === 0 || !clock.synchronised()) return [];
      armByNow(skill);
      const since = armedAt(skill);
      return triggers
        .filter((trigger) => latest(trigger).at >= since)
        .filter((trigger) => isOutstanding(latest(trigger), store.clockTriggers.get(keyOf(skill, trigger))))
        .filter((trigger) => !wasMissed(skill, trigger))
        .sort((a, b) => latest(a).at - latest(b).at);
    },

    isTooLate,
    finish: (skill, trigger) => record(keyOf(skill, trigger), trigger),
    miss: (skill, trigger) => record(missKeyOf(skill, trigger), trigger),

    onReplace(old, next) {
      const keysIn = (skill: LoadedSkill) => clockTriggersIn(skill.transitions).map((trigger) => keyOf(skill, trigger));
      const addsTrigger = keysIn(next).some((key) => !keysIn(old).includes(key));
      if (keysIn(next).length > 0) states.update(next, { armed_at: addsTrigger ? clock.now() : armedAt(old) });
    },

    onClockStep(skills, by, wasSynchronised) {
      skills.forEach(armByNow);
      // Triggers fire only on a synchronised clock, so the step that sets a clock right leaves their dates right.
      if (!wasSynchronised || by === 0) return;
      for (const [key, { day, at }] of store.clockTriggers.all())
        store.clockTriggers.put(key, { day, at: Math.min(at + by, clock.now()) });
    },
  };
}
