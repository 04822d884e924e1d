import type { Seconds } from "./time.ts";

const CHECK_EVERY_MS = 250;
/** A shorter gap does not count as a stall: any observation's date may be wrong by this much anyway. */
const SHORTEST_STALL: Seconds = 1;
/**
 * For this long after a stall, a message may still date from before the stall. It may have waited in a socket, in the
 * broker or behind a TLS handshake.
 */
const DRAINS_WITHIN: Seconds = 1;

export interface StallWatch {
  /** The longest that a message which is being read now can have waited for this process. Usually 0. */
  longestWait(): Seconds;
  stop(): void;
}

/**
 * Starts watching for times when this process does not run: paused, swapped out, suspended or busy. It uses the real
 * clocks.
 */
export function watchForStalls(): StallWatch {
  const read = () => ({ monotonic: performance.now() / 1000, wall: Date.now() / 1000 });
  let last = read();
  let stall = { waited: 0, endedAt: -Infinity };

  const waitAt = (now: Seconds) => (now - stall.endedAt < DRAINS_WITHIN ? stall.waited + now - stall.endedAt : 0);

  function longestWait(): Seconds {
    const now = read();
    // The monotonic clock stands still while a machine is suspended, and the wall clock does not.
    const gap = Math.max(now.monotonic - last.monotonic, now.wall - last.wall);
    if (gap > SHORTEST_STALL) stall = { waited: waitAt(last.monotonic) + gap, endedAt: now.monotonic };
    last = now;
    return waitAt(now.monotonic);
  }

  const timer = setInterval(longestWait, CHECK_EVERY_MS).unref();
  return { longestWait, stop: () => clearInterval(timer) };
}
