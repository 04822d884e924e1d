// The limits on the analysis of one call. Time and memory are limited from outside, by the process that runs it.

export const MAX_COMMAND_CHARACTERS = 200_000;
/** Linux's PATH_MAX. */
export const MAX_PATH_CHARACTERS = 4096;
/** Ordinary calls take hundreds of steps. */
const MAX_STEPS = 200_000;
const MAX_VALUE_CHARACTERS = 1_000_000;
const MAX_EXPANDED_CHARACTERS = 20_000_000;
const MAX_RESULT_CHARACTERS = 1_000_000;

/** Ends the analysis of a call. Its message names the limit, and can follow "The call". */
export class LimitExceeded extends Error {}

/** Throws if `amount` is over `limit`. In `complaint`, `%` stands for the limit. */
export function checkLimit(amount: number, limit: number, complaint: string): void {
  if (amount > limit) throw new LimitExceeded(complaint.replace("%", limit.toLocaleString("en-US")));
}

function meter(limit: number, complaint: string): (amount?: number) => void {
  let used = 0;
  return (amount = 1) => {
    used += amount;
    checkLimit(used, limit, complaint);
  };
}

/** Counts what the analysis of one call uses. Each function throws `LimitExceeded` once its limit is passed. */
export function createBudget() {
  const expand = meter(MAX_EXPANDED_CHARACTERS, "expands to more than the limit of % characters in all");
  return {
    /** Counts steps of work. */
    spend: meter(MAX_STEPS, "takes more than the limit of % steps to analyse"),

    /** Counts characters of the result, which the gateway has to read. */
    report: meter(MAX_RESULT_CHARACTERS, "has more parts and effects than fit in the limit of % characters"),

    /**
     * Counts a value that the analysis has built, and returns it.
     * Joining strings is cheap until the result is read, so call this before searching or splitting one.
     */
    counted(value: string): string {
      checkLimit(value.length, MAX_VALUE_CHARACTERS, "builds a value longer than the limit of % characters");
      expand(value.length);
      return value;
    },
  };
}
