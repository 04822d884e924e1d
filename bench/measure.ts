/** One line of the report. */
export interface Figure {
  measure: string;
  value: number;
  unit: string;
  /** What the figure is compared with, measured in the same run. */
  beside?: { name: string; value: number };
  target?: string;
  met?: boolean;
}

export function percentile(samples: number[], share: number): number {
  return (
    samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(share * samples.length))] ?? Number.NaN
  );
}

export const median = (samples: number[]) => percentile(samples, 0.5);

/** Runs `work`, and returns how many milliseconds it took. */
export async function timed(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Runs `work` `count` times in a row, and returns each time in milliseconds. */
export async function repeat(count: number, work: () => unknown): Promise<number[]> {
  const times = [];
  while (times.length < count) times.push(await timed(work));
  return times;
}

/**
 * Runs the contenders in turn for some rounds, and returns each contender's samples. Taking turns spreads the machine's
 * other load over all alike. An extra first round is a warm-up.
 */
export async function interleave(
  rounds: number,
  contenders: (() => Promise<number | number[]>)[],
): Promise<number[][]> {
  const samples: number[][] = contenders.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [at, contender] of contenders.entries()) {
      const found = [await contender()].flat();
      if (round > 0) samples[at]?.push(...found);
    }
  }
  return samples;
}

/** Does the work `count` times with 64 in flight, and gives the rate per second. */
export async function flood(count: number, work: () => Promise<unknown>): Promise<number> {
  let left = count;
  const worker = async () => {
    while (left-- > 0) await work();
  };
  return (1000 * count) / (await timed(() => Promise.all(Array.from({ length: 64 }, worker))));
}

/** A figure whose target is to stay under a limit. */
export const under = (measure: string, value: number, unit: string, limit: number): Figure => ({
  measure,
  value,
  unit,
  target: `under ${limit} ${unit}`,
  met: value < limit,
});

/** A figure beside another, with an optional target for their ratio. */
export function compared(
  measure: string,
  unit: string,
  value: number,
  beside: Required<Figure>["beside"],
  bound?: { most: number } | { least: number },
): Figure {
  const ratio = value / beside.value;
  const target =
    bound &&
    ("most" in bound
      ? { target: `at most ${bound.most}×`, met: ratio <= bound.most }
      : { target: `at least ${bound.least}×`, met: ratio >= bound.least });
  return { measure, value, unit, beside, ...target };
}
