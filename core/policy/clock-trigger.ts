// When a transition with `on: { at }` is due. It is due once for each day of the home's calendar.
import { Temporal } from "temporal-polyfill";
import type { Truth } from "../authorization/transition-conditions.ts";
import { minutesOf } from "../base/calendar.ts";
import { HOUR, type Instant, MINUTE, type Seconds } from "../base/time.ts";
import { splitAction } from "../protocol/constants.ts";
import { actionsRunBy } from "./groups.ts";
import type { Condition } from "./predicate.ts";
import type { Transition } from "./schema.ts";
import { startsIn } from "./state-machine.ts";

/** By verb: how late a command may still be sent. A late opening is dangerous, and a late closing is still useful. */
const LATENESS = new Map<string, Seconds>([
  ["unlock", 10 * MINUTE],
  ["unlatch", 10 * MINUTE],
  ["open", 10 * MINUTE],
  ["lock", 6 * HOUR],
  ["close", 6 * HOUR],
  ["off", 6 * HOUR],
]);
const USUAL_LATENESS: Seconds = HOUR;

/** Less than any day, even a day that summer time shortens and on which the trigger fired late. */
const ABOUT_A_DAY: Seconds = 16 * HOUR;

/** One thing that a Skill does once a day: it sends `action` or, with no action, it only changes its state. */
export interface ClockTrigger {
  /** The time of day, as HH:MM. */
  time: string;
  action?: string;
  /** The transitions that ask for it. The first whose `from` and `if` hold is taken. */
  transitions: Transition[];
}

/** One day's moment of a clock trigger. `day` is a date in the home's timezone, such as 2027-03-28. */
export interface Occurrence {
  day: string;
  at: Instant;
}

/** The last occurrence that a trigger has dealt with. `at` is when it did so, and moves with each step of the clock. */
export interface LastFiring {
  day: string;
  at: Instant;
}

const triggersByTransitions = new WeakMap<Transition[], ClockTrigger[]>();

/**
 * Lists a Skill's clock triggers, with one for each member of a group. A change of state comes before the commands of
 * the same time, because it would cancel a command that was already waiting.
 */
export function clockTriggersIn(transitions: Transition[]): ClockTrigger[] {
  const known = triggersByTransitions.get(transitions);
  if (known) return known;

  const triggers: ClockTrigger[] = [];
  for (const transition of transitions) {
    if (!("at" in transition.on)) continue;
    const time = transition.on.at.padStart(5, "0");
    for (const action of transition.run ? actionsRunBy(transition) : [undefined]) {
      const same = triggers.find((trigger) => trigger.time === time && trigger.action === action);
      if (same) same.transitions.push(transition);
      else triggers[action ? "push" : "unshift"]({ time, action, transitions: [transition] });
    }
  }
  triggersByTransitions.set(transitions, triggers);
  return triggers;
}

/**
 * Finds the first of a trigger's transitions whose `from` and `if` hold. If none is known to hold, it finds the first that
 * may hold, with the reasons for doubt.
 */
export function chooseTransition(
  { transitions }: ClockTrigger,
  state: string,
  judge: (conditions: Condition[]) => Truth,
): { transition: Transition; doubts?: string[] } | undefined {
  const possible = transitions.flatMap((transition) => {
    const truth = startsIn(transition, state) && (!transition.if || judge(transition.if));
    return truth === false ? [] : { transition, doubts: truth === true ? undefined : truth.doubts };
  });
  return possible.find(({ doubts }) => !doubts) ?? possible[0];
}

/** How long after its time a trigger may still fire. A trigger that only changes the Skill's state has no action. */
export function latenessFor(action: string | undefined): Seconds {
  return (action && LATENESS.get(splitAction(action).verb)) || USUAL_LATENESS;
}

/** The latest occurrence of a time of day that is not after `now`, and the moment of the occurrence that follows it. */
export function occurrenceOf(time: string, now: Instant, timezone: string | undefined): Occurrence & { next: Instant } {
  const zone = timezone ?? Temporal.Now.timeZoneId();
  const today = Temporal.Instant.fromEpochMilliseconds(Math.floor(now * 1000))
    .toZonedDateTimeISO(zone)
    .toPlainDate();
  const day = momentOn(today, time, zone) <= now ? today : today.subtract({ days: 1 });
  return { day: day.toString(), at: momentOn(day, time, zone), next: momentOn(day.add({ days: 1 }), time, zone) };
}

/** A time that comes twice means the first. A time that the clocks skip means the moment at which they jump. */
function momentOn(day: Temporal.PlainDate, time: string, zone: string): Instant {
  const shown = day.toPlainDateTime().add({ minutes: minutesOf(time) });
  const earlier = shown.toZonedDateTime(zone, { disambiguation: "earlier" });
  const jump = earlier.toPlainDateTime().equals(shown) ? null : earlier.getTimeZoneTransition("next");
  return (jump ?? earlier).epochMilliseconds / 1000;
}

/**
 * Whether a trigger has yet to deal with an occurrence. A step back of the clock does not bring a day round again.
 * A day that has really passed does, so that one firing on a clock that was far ahead cannot silence the trigger.
 */
export function isOutstanding(occurrence: Occurrence, last: LastFiring | undefined): boolean {
  return !last || occurrence.day > last.day || occurrence.at - last.at >= ABOUT_A_DAY;
}
