// Decides when a keeper is no longer needed.

/** How long a keeper with no calls and no background jobs waits for another call. */
export const IDLE_MS = 5 * 60_000;

export interface IdleTimer {
  /** Counts the keeper as busy until this call is over. */
  during(call: Promise<void>): Promise<void>;
}

/** Calls `onIdle` once no call has run for a while and no job is left. The wait begins when the first call ends. */
export function idleTimer(hasJobs: () => boolean, onIdle: () => void): IdleTimer {
  let calls = 0;
  let timer: NodeJS.Timeout | undefined;

  function wait(): void {
    timer = setTimeout(() => (hasJobs() ? wait() : onIdle()), IDLE_MS);
  }

  return {
    async during(call) {
      calls++;
      clearTimeout(timer);
      await call;
      if (--calls === 0) wait();
    },
  };
}
