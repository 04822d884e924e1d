import type { Journal } from "./journal.ts";

/**
 * Lets work that arrives together share one lazy transaction, since a commit costs more than a decision.
 * Each promise settles after the commit, and if any work throws, all reject.
 */
export function createGroupCommit(journal: Journal) {
  let waiting: { work(): () => void; reject(error: unknown): void }[] = [];

  function flush(): void {
    const batch = waiting;
    waiting = [];
    try {
      for (const resolve of journal.write("lazy", () => batch.map(({ work }) => work()))) resolve();
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
  }

  return <Result>(job: () => Result) =>
    new Promise<Result>((resolve, reject) => {
      function work() {
        const result = job();
        return () => resolve(result);
      }
      if (waiting.push({ work, reject }) === 1) queueMicrotask(flush);
    });
}
