// The limits on the analysis of one call. Time and memory are limited from outside, by the process that runs it.

export const MAX_COMMAND_CHARACTERS = 200_000;
/** Linux's PATH_MAX. */
export const MAX_PATH_CHARACTERS = 4096;
/** How many paths a host may be asked to describe. */
export const MAX_FILES = 2000;
/** Ordinary calls take hundreds of steps. */
const MAX_STEPS = 200_000;
/** A confined call is analysed in parts that may each give up, and must be answered within a second. */
const MAX_CONFINED_STEPS = 60_000;
const MAX_VALUE_CHARACTERS = 1_000_000;
const MAX_EXPANDED_CHARACTERS = 20_000_000;
const MAX_RESULT_CHARACTERS = 1_000_000;

/** Classifying a path takes far longer than any other step, which matters to a confined call's quick answer. */
export const stepsToClassify = (path: string) => 4 + path.split("/").length + path.length / 32;

/** Ends the analysis of a call. Its message names the limit, and can follow "The call". */
export class LimitExceeded extends Error {}

/** Ends one attempt, after which the analysis goes on. Outside any attempt, it is a limit like the others. */
export const GIVEN_UP = new LimitExceeded("has a script that takes more than the limit of steps to analyse");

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
  /** Runs `body` until it has used this many steps, and returns whether it finished. */
  attempt(steps: number, body: () => void): boolean;
  /** Counts characters of the result, which the gateway has to read. */
  spendOnResult(characters: number): void;
  /**
   * Counts a value that the analysis has built, and returns it.
   * Joining strings is cheap until the result is read, so call this before searching or splitting a joined string.
   */
  counted(value: string): string;
}

export function createBudget(isConfined = false): Budget {
  let steps = 0;
  let attemptEndsAt = Infinity;
  const expand = meter(MAX_EXPANDED_CHARACTERS, "expands to more than the limit of % characters in all");
  return {
    spend(amount = 1) {
      if (steps + amount > attemptEndsAt) throw GIVEN_UP;
      steps += amount;
      checkLimit(steps, isConfined ? MAX_CONFINED_STEPS : MAX_STEPS, "takes more than the limit of % steps to analyse");
    },
    attempt(allowed, body) {
      const outer = attemptEndsAt;
      // Each attempt leaves half of the remaining steps, so that scripts alone can never exhaust the call's.
      attemptEndsAt = Math.min(outer, steps + Math.min(allowed, (MAX_CONFINED_STEPS - steps) / 2));
      try {
        body();
        return true;
      } catch (error) {
        if (error === GIVEN_UP || error instanceof RangeError) return false;
        throw error;
      } finally {
        attemptEndsAt = outer;
      }
    },
    spendOnResult: meter(MAX_RESULT_CHARACTERS, "has more parts and effects than fit in the limit of % characters"),
    counted(value) {
      checkLimit(value.length, MAX_VALUE_CHARACTERS, "builds a value longer than the limit of % characters");
      expand(value.length);
      return value;
    },
  };
}
