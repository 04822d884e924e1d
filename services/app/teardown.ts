import { messageOf } from "../../core/base/errors.ts";
import type { Log } from "../../core/ports/log.ts";

export type Teardown = ReturnType<typeof createTeardown>;

/** Stops what was started, last first and once only. A step that fails does not keep the rest running. */
export function createTeardown(log: Log) {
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
    add: (step: () => unknown) => void steps.push(step),
    run(): Promise<void> {
      running ??= unwind();
      return running;
    },
  };
}
