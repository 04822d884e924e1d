import { messageOf } from "../../core/base/errors.ts";
import type { Log } from "../../core/ports/log.ts";

/** Collects the steps that stop what has been started. */
export interface Teardown {
  add(step: () => unknown): void;
  /** Runs the steps in reverse order, once only. A step that fails is logged, and the others still run. */
  run(): Promise<void>;
}

export function createTeardown(log: Log): Teardown {
  const steps: (() => unknown)[] = [];
  let running: Promise<void> | undefined;

  async function unwind(): Promise<void> {
    for (const step of steps.toReversed()) {
      try {
        await step();
      } catch (error) {
        log.error({ event: "fault", err: error }, `while stopping: ${messageOf(error)}`);
      }
    }
  }

  return {
    add: (step) => void steps.push(step),
    run() {
      running ??= unwind();
      return running;
    },
  };
}
