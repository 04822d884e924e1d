// Makes the runner stand in for the command: it passes signals on, and it ends in the same way.
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { setImmediate } from "node:timers/promises";

const PASSED_ON: NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGWINCH"];

export interface Ending {
  /** As a shell reports it: 128 plus the number of the signal, if one ended the command. */
  code: number;
  /** The signal that was sent to the runner and that ended the command. */
  signal?: NodeJS.Signals;
}

/** Passes the runner's signals on until the child has ended. */
export async function awaitEnd(child: ChildProcess, passOn: (signal: NodeJS.Signals) => unknown): Promise<Ending> {
  const received = new Set<NodeJS.Signals>();
  const listener = (signal: NodeJS.Signals) => {
    received.add(signal);
    passOn(signal);
  };
  for (const signal of PASSED_ON) process.on(signal, listener);
  const [status, killer] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
  for (const signal of PASSED_ON) process.off(signal, listener);
  // What the child wrote just before it ended is read in this turn of the event loop.
  await setImmediate();
  const code = status ?? 128 + constants.signals[killer];
  return { code, signal: [...received].find((signal) => code === 128 + constants.signals[signal]) };
}

/** Ends the runner once its output is written. */
export function endAs({ code, signal }: Ending): void {
  process.exitCode = code;
  if (signal) process.once("beforeExit", () => process.kill(process.pid, signal));
}
