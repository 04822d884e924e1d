// What a Skill does at each time of day, by its transitions with `on: { at }`. occurrence.ts says when that is due.
import type { Truth } from "../authorization/transition-conditions.ts";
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

/** One thing that a Skill does once a day: it sends `action` or, with no action, it only changes its state. */
export interface ClockTrigger {
  /** The time of day, as HH:MM. */
  time: string;
  action?: string;
  /** The transitions that ask for it. The first whose `from` and `if` hold is taken. */
  transitions: Transition[];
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
