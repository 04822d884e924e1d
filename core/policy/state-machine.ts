// A Skill's states, as pure steps from one standing to the next.
// A change of state that comes with a command is taken at the command's claim, and taken back if the command fails.
import { equal, type Json } from "../base/json.ts";
import type { Instant, Seconds } from "../base/time.ts";
import type { Outcome } from "../tasks/task.ts";
import type { Policy, SkillRules, Transition } from "./schema.ts";

/** How many steps a Skill may take by itself, before a fact or somebody's command must give it a reason to go on. */
export const MAX_STEPS = 20;
/** A timer whose command came to nothing tries again, after its own time but no sooner than this. */
const RETRY_AT_LEAST: Seconds = 30;

/** Where a Skill is. */
export interface SkillState {
  state: string;
  since: Instant;
  /** The longest of this state's timers that has done its work. */
  spent?: Seconds;
  /** When a timer last sent its command. */
  tried_at?: Instant;
}

export type SkillEvent = { fact: string; value: Json } | { action: string; outcome: Outcome };

type Machine = Pick<SkillRules, "transitions">;

const startsIn = ({ from }: { from?: string[] }, state: string) => from?.includes(state) ?? true;
export const timerOf = ({ on }: Transition) => ("after_sec" in on ? on.after_sec : undefined);

function matches({ on }: Transition, happening: SkillEvent): boolean {
  if ("fact" in happening)
    return "fact" in on && on.fact === happening.fact && (on.value === undefined || equal(on.value, happening.value));
  return "action" in on && on.action === happening.action && on.outcome.includes(happening.outcome);
}

/** The first in the file. */
export function transitionOn({ transitions }: Machine, { state }: SkillState, happening: SkillEvent) {
  return transitions.find((transition) => startsIn(transition, state) && matches(transition, happening));
}

/** Of several that have run out, the longest, so that a later timer can take over from one that gets nowhere. */
export function dueTransition({ transitions }: Machine, standing: SkillState, now: Instant): Transition | undefined {
  const { state, since, spent = 0, tried_at = -Infinity } = standing;
  const [longest] = transitions
    .map((transition) => ({ transition, after: timerOf(transition) ?? 0 }))
    .filter(({ transition, after }) => startsIn(transition, state) && after > spent && since + after <= now)
    .sort((a, b) => b.after - a.after);
  if (!longest) return undefined;
  const isNew = tried_at < since + longest.after;
  return isNew || now - tried_at >= Math.max(longest.after, RETRY_AT_LEAST) ? longest.transition : undefined;
}

/** Where the claim of a command leaves a Skill. `cause` is the transition that sent it, if one did. */
export function afterClaim(
  standing: SkillState,
  policy: Policy,
  cause: Transition | undefined,
  now: Instant,
): SkillState {
  const to = cause?.to ?? (startsIn(policy, standing.state) ? policy.to : undefined);
  if (to !== undefined) return { state: to, since: now };
  const timer = cause && timerOf(cause);
  return timer ? { ...standing, spent: timer } : standing;
}

/** The states that can be reached from the initial one. */
export function reachableStates({ initial, policies, transitions }: SkillRules): Set<string> {
  const reached = new Set(initial === undefined ? [] : [initial]);
  for (const state of reached)
    for (const move of [...policies, ...transitions]) if (move.to && startsIn(move, state)) reached.add(move.to);
  return reached;
}
