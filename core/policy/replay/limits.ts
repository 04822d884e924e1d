// Spends one action's `budget` and `max_change` over the history, as they would have been spent.
import { fitsBudget, fitsMaxChange, judgeSpending, type SpendingEvidence } from "../../authorization/budgets.ts";
import { NOTHING_SPENT, shiftedBy, withUse, withValuesKnown } from "../../authorization/spending.ts";
import type { JsonObject } from "../../base/json.ts";
import type { Instant, Seconds } from "../../base/time.ts";
import type { Failure } from "../../tasks/task.ts";
import type { Limits } from "../budget.ts";
import { describeBudget, describeMaxChange } from "../describe.ts";
import type { Finding } from "./decision.ts";

/** A command at the moment of its decision or of its claim. */
export interface Attempt {
  at: Instant;
  /** Its arguments, with their defaults. */
  args: JsonObject;
  /** Whether an owner's override exempts it from the limits. */
  isOverride: boolean;
  /** What the gateway found for the limits that were really in force. */
  readings?: SpendingEvidence;
}

export interface Ledger {
  judge(limits: Limits, attempt: Attempt): Finding;
  /** Notes a command that would have moved the device. `really` says whether it did so at this moment in real life. */
  spend(limits: Limits, attempt: Attempt, really: boolean): void;
  /** Notes a command that really moved the device, and would not have. */
  skip(at: Instant): void;
  onClockStep(by: Seconds, now: Instant): void;
}

/** `prunedBefore` is the time at which the audit trail begins, if older rows have been deleted. */
export function createLedger(prunedBefore = -Infinity): Ledger {
  let spending = NOTHING_SPENT;
  let beginning = prunedBefore;
  /** The last time at which the replayed history differed from the real one. */
  let differedAt = -Infinity;
  /** The values in force differ until the next command that both histories share. */
  let valuesDiffer = false;

  /**
   * The gateway's own reading is better than the replayed record, since it also knows of pruned commands and of changes
   * by hand. It applies only while the two histories have been the same for a whole window.
   */
  const isSameHistory = (window: Seconds, now: Instant) => now - differedAt >= window;

  function judgeByRecord(limits: Limits, window: Seconds, { args, at }: Attempt): Finding {
    const { failed } = judgeSpending(limits, args, spending, at);
    return { failed, gaps: at - beginning < window ? ["the commands before the audit trail begins"] : [] };
  }

  function judgeBudgets({ action, budget: budgets = [] }: Limits, attempt: Attempt): Finding[] {
    return budgets.map((budget) => {
      const { per_sec } = budget;
      const summed = "sum" in budget ? budget.sum : undefined;
      const reading = attempt.readings?.budget?.find((read) => read.sum === summed && read.per_sec === per_sec);
      if (!reading || !isSameHistory(per_sec, attempt.at))
        return judgeByRecord({ action, budget: [budget] }, per_sec, attempt);
      const reason = `${describeBudget(budget)}, and ${reading.spent} had been used`;
      return verdict(fitsBudget(budget, reading), { id: "budget", reason });
    });
  }

  function judgeChange({ action, max_change }: Limits, attempt: Attempt): Finding[] {
    if (!max_change) return [];
    const { arg, per_sec } = max_change;
    const reading = attempt.readings?.max_change;
    if (reading?.arg !== arg || valuesDiffer) return [judgeByRecord({ action, max_change }, per_sec, attempt)];

    // The device may have been set by hand, or before the audit trail begins.
    const [current] = reading.current;
    if (current !== undefined)
      spending = withValuesKnown(spending, { action, max_change }, { [arg]: current }, attempt.at);
    if (reading.per_sec !== per_sec || !isSameHistory(per_sec, attempt.at))
      return [judgeByRecord({ action, max_change }, per_sec, attempt)];
    const reason = `${describeMaxChange(max_change)}, and it would have gone from ${reading.low} to ${reading.high}`;
    return [verdict(fitsMaxChange(max_change, reading), { id: "max_change", reason })];
  }

  return {
    judge(limits, attempt) {
      const findings = attempt.isOverride ? [] : [...judgeBudgets(limits, attempt), ...judgeChange(limits, attempt)];
      return { failed: findings.flatMap(({ failed }) => failed), gaps: findings.flatMap(({ gaps }) => gaps) };
    },

    spend(limits, { at, args, isOverride }, really) {
      spending = withValuesKnown(isOverride ? spending : withUse(spending, limits, args, at), limits, args, at);
      if (!really || valuesDiffer) differedAt = at;
      valuesDiffer = !really;
    },

    skip(at) {
      differedAt = at;
      valuesDiffer = true;
    },

    onClockStep(by, now) {
      spending = shiftedBy(spending, by, now);
      differedAt += by;
      beginning += by;
    },
  };
}

const verdict = (fits: boolean, failure: Failure): Finding => ({ failed: fits ? [] : [failure], gaps: [] });
