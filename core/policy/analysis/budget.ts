// Limits the work of an analysis. Steps are counted and not timed, so that an answer is the same on every machine.

/** The steps allowed for one question, such as one diff. */
const MAX_STEPS = 1_500_000;

export class BudgetExhausted extends Error {}

/** Charges steps to a budget. Throws `BudgetExhausted` once the budget has run out. */
export type Spend = (cost?: number) => void;

export function createBudget(): Spend {
  let left = MAX_STEPS;
  return (cost = 1) => {
    left -= cost;
    if (left < 0) throw new BudgetExhausted();
  };
}
