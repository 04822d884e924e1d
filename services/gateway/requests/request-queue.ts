// Makes principals take turns, so that a flood delays only the one that sends it.
import { setImmediate as nextRound } from "node:timers/promises";
import { SkillguardError } from "../../../core/base/errors.ts";
import type { Seconds } from "../../../core/base/time.ts";

/** A turn starts requests up to this weight. The sends among them share one transaction. */
const WEIGHT_PER_TURN = 32;
/** A turn starts no further request after this long. */
const TURN_MS = 2;
/** A round of the event loop that takes less than this has found nothing to read. */
const IDLE_ROUND_MS = 0.05;
/** What one principal may have waiting, however high its rate limit is set. */
const MAX_WAITING_WEIGHT = 10_000;

interface Line {
  requests: { weight: number; start(): void }[];
  weight: number;
}

/** Runs `work` in one of the principal's turns. A request's weight stands for its size. */
export type RequestQueue = <T>(principal: string, weight: number, work: () => Promise<T>) => Promise<T>;

/**
 * Between two turns the event loop reads every socket, so whatever does not wait here is served at once.
 * `charge` hears how much processor time each turn took.
 */
export function createRequestQueue(charge: (principal: string, time: Seconds) => void): RequestQueue {
  /** By principal, in the order of their next turns. */
  const lines = new Map<string, Line>();
  let isServing = false;

  async function takeTurn(principal: string, line: Line): Promise<void> {
    const [began, cpuBefore] = [performance.now(), process.cpuUsage()];
    const weightAtEnd = line.weight - WEIGHT_PER_TURN;
    do {
      const request = line.requests.shift();
      line.weight -= request?.weight ?? 0;
      request?.start();
    } while (line.weight > Math.max(0, weightAtEnd) && performance.now() - began < TURN_MS);

    await microtasksDone();
    const { user, system } = process.cpuUsage(cpuBefore);
    // Processor time leaves out a slow disk and a pause, and elapsed time leaves out other threads.
    charge(principal, Math.min((user + system) / 1e6, (performance.now() - began) / 1000));
  }

  async function serve(): Promise<void> {
    isServing = true;
    let lastTurnMs = 0;
    // A map's iterator also visits what is added meanwhile, so this goes round until no line is left.
    for (const [principal, line] of lines) {
      await letSocketsBeRead(lastTurnMs);
      const began = performance.now();
      await takeTurn(principal, line);
      lastTurnMs = performance.now() - began;
      lines.delete(principal);
      if (line.requests.length > 0) lines.set(principal, line);
    }
    isServing = false;
  }

  return (principal, weight, work) =>
    new Promise((resolve, reject) => {
      const line = lines.get(principal) ?? { requests: [], weight: 0 };
      if (line.weight >= MAX_WAITING_WEIGHT)
        throw new SkillguardError("rate_limited", `${principal} has too many requests waiting; wait for their answers`);
      line.requests.push({ weight, start: () => void work().then(resolve, reject) });
      line.weight += weight;
      lines.set(principal, line);
      if (!isServing) void serve();
    });
}

/**
 * Lets the event loop go round until it has nothing to read, or for about `limitMs`.
 * One round is too few, since it accepts only one connection, and reads that connection in the next.
 */
async function letSocketsBeRead(limitMs: number): Promise<void> {
  const end = performance.now() + limitMs;
  for (let isBusy = true; isBusy; ) {
    const began = performance.now();
    await nextRound();
    isBusy = performance.now() - began > IDLE_ROUND_MS && performance.now() < end;
  }
}

/** Resolves once all the work that promises have set off is done. A callback of `nextTick` waits for every microtask. */
const microtasksDone = () => new Promise((resolve) => process.nextTick(resolve));
