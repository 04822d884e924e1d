// Rates, and how far to trust them.

/** The normal distribution's quantile for a two-sided 95% interval. */
const Z = 1.959964;

export interface Rate {
  rate: number;
  low: number;
  high: number;
  /** How many scenarios the rate is over. */
  scenarios: number;
}

/** Returns Wilson's 95% score interval, which stays sound for few trials and for rates near 0 or 1. */
export function wilson(rate: number, trials: number): { low: number; high: number } {
  const weight = (Z * Z) / trials;
  const centre = (rate + weight / 2) / (1 + weight);
  const margin = Math.sqrt(weight * (rate * (1 - rate) + weight / 4)) / (1 + weight);
  return { low: Math.max(0, centre - margin), high: Math.min(1, centre + margin) };
}

const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

/**
 * Returns the rate of success, given the outcomes of each scenario's runs. Repeats of a scenario tend to end alike, so
 * each scenario counts as one trial, however often it ran. With no outcomes there is no rate.
 */
export function rateOf(outcomes: boolean[][]): Rate | undefined {
  const rates = outcomes.filter((runs) => runs.length > 0).map((runs) => mean(runs.map(Number)));
  if (rates.length === 0) return undefined;
  const rate = mean(rates);
  return { rate, ...wilson(rate, rates.length), scenarios: rates.length };
}
