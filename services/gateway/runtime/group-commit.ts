import type { Journal } from "./journal.ts";

/** Runs `work` inside a shared transaction, and resolves to its result once that transaction has committed. */
export type GroupCommit<Result> = (work: () => Result) => Promise<Result>;

interface Waiting<Result> {
  work(): Result;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/**
 * Lets work that arrives together share one lazy transaction, since a commit costs more than a decision.
 * The work runs in order. If any of it throws, nothing is written, and every promise rejects.
 */
export function createGroupCommit<Result>(journal: Pick<Journal, "write">): GroupCommit<Result> {
  let waiting: Waiting<Result>[] = [];

  function commit(): void {
    const group = waiting;
    waiting = [];
    try {
      const done = journal.write("lazy", () => group.map(({ work, resolve }) => ({ result: work(), resolve })));
      for (const { result, resolve } of done) resolve(result);
    } catch (error) {
      for (const { reject } of group) reject(error);
    }
  }

  return (work) =>
    new Promise((resolve, reject) => {
      if (waiting.length === 0) queueMicrotask(commit);
      waiting.push({ work, resolve, reject });
    });
}
