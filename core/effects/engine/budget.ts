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

/** Throws if `amount` is over `limit`. In `message`, `%` stands for the limit. */
export function checkLimit(amount: number, limit: number, message: string): void {
  if (amount > limit) throw new LimitExceeded(message.replace("%", limit.toLocaleString("en-US")));
}

function meter(limit: number, message: string): (amount?: number) => void {
  let used = 0;
  return (amount = 1) => {
    used += amount;
    checkLimit(used, limit, message);
  };
}

/** Counts what the analysis of one call uses. Each function throws `LimitExceeded` once its limit is passed. */
export interface Budget {
  /** Counts steps of work. */
  spend(steps?: number): void;
  /** Counts characters of the result, which the gateway has to read. */
  spendOnResult(characters: number): void;
  /**
   * Counts a value that the analysis has built, and returns it.
   * Joining strings is cheap until the result is read, so call this before searching or splitting a joined string.
   */
  counted(value: string): string;
}

export function createBudget(): Budget {
  const expand = meter(MAX_EXPANDED_CHARACTERS, "expands to more than the limit of % characters in all");
  return {
    spend: meter(MAX_STEPS, "takes more than the limit of % steps to analyse"),
    spendOnResult: meter(MAX_RESULT_CHARACTERS, "has more parts and effects than fit in the limit of % characters"),
    counted(value) {
      checkLimit(value.length, MAX_VALUE_CHARACTERS, "builds a value longer than the limit of % characters");
      expand(value.length);
      return value;
    },
  };
}
