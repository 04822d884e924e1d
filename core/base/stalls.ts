import type { Seconds } from "./time.ts";

const LOOK_EVERY_MS = 250;
/** A shorter gap is within the error that any observation's date may have. */
const STALL: Seconds = 1;
/** How long after a stall what is read may still be from before it: in a socket, in the broker, or behind a TLS handshake. */
const DRAINS_WITHIN: Seconds = 1;

export interface StallWatch {
  /** The longest that a message which is being read now can have waited for this process. Usually 0. */
  longestWait(): Seconds;
  stop(): void;
}

/** Notices when this process has not been running: paused, swapped out, suspended or busy. It uses the real clocks. */
export function watchForStalls(): StallWatch {
  const read = () => ({ steady: performance.now() / 1000, wall: Date.now() / 1000 });
  let last = read();
  let stall = { waited: 0, endedAt: -Infinity };

  const waitAt = (now: Seconds) => (now - stall.endedAt < DRAINS_WITHIN ? stall.waited + now - stall.endedAt : 0);

  function longestWait(): Seconds {
    const now = read();
    // The steady clock stands still while a machine is suspended, and the wall clock does not.
    const gap = Math.max(now.steady - last.steady, now.wall - last.wall);
    if (gap > STALL) stall = { waited: waitAt(last.steady) + gap, endedAt: now.steady };
    last = now;
    return waitAt(now.steady);
  }

  const timer = setInterval(longestWait, LOOK_EVERY_MS).unref();
  return { longestWait, stop: () => clearInterval(timer) };
}
