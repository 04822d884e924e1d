// The work that the gateway does by the clock. Each job fails alone, so that no fault elsewhere keeps a door unlocked.
import { messageOf } from "../../../core/base/errors.ts";
import type { Log } from "../../../core/ports/log.ts";

const TICK_MS = 250;

/** Runs the jobs, in order, four times a second. A fault is logged once, however often it repeats. Returns the way to stop. */
export function startJobs(jobs: Record<string, () => void>, log: Pick<Log, "error">): () => void {
  const faults = new Map<string, string>();

  function run(name: string, job: () => void): void {
    try {
      job();
      faults.delete(name);
    } catch (error) {
      if (faults.get(name) !== messageOf(error))
        log.error({ event: "fault", job: name, err: error }, `the job "${name}" failed: ${messageOf(error)}`);
      faults.set(name, messageOf(error));
    }
  }

  const ticker = setInterval(() => {
    for (const [name, job] of Object.entries(jobs)) run(name, job);
  }, TICK_MS);
  return () => clearInterval(ticker);
}

/** Does the work for every item, even if it throws for some. The first error is thrown at the end. */
export function tryEach<Item>(items: Iterable<Item>, work: (item: Item) => void): void {
  const errors: unknown[] = [];
  for (const item of items) {
    try {
      work(item);
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}
