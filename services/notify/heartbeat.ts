// Asks the config's `heartbeat_url` every minute while the home is well. A gateway that has died cannot say so, but the
// monitor at that URL notices that the requests have stopped.
import { MINUTE, type Seconds } from "../../core/base/time.ts";
import { withTimeout } from "../../core/base/timeout.ts";
import type { Clock } from "../../core/ports/clock.ts";
import type { Log } from "../../core/ports/log.ts";

const INTERVAL: Seconds = MINUTE;
const TIMEOUT: Seconds = 10;
const TICK_MS = 500;

interface Deps {
  /** The URL in the config that is in force, if there is one. */
  url(): string | undefined;
  isWell(): boolean;
  clock: Pick<Clock, "monotonic">;
  log: Pick<Log, "warn">;
}

/** Starts the heartbeat, and returns the way to stop it. */
export function startMonitorHeartbeat({ url, isWell, clock, log }: Deps): () => void {
  const stopping = new AbortController();
  let last: { url: string; at: Seconds } | undefined;
  let lastFailure: string | undefined;

  /** Logs a failure once, however often it repeats. The line never holds the URL, with which anyone could fake a heartbeat. */
  async function ask(monitor: string): Promise<void> {
    // A redirect is not followed, because it could lead to a device on the home's own network.
    const failure = await fetch(monitor, { redirect: "manual", signal: withTimeout(stopping.signal, TIMEOUT) })
      .then(async ({ ok, status, body }) => {
        await body?.cancel();
        return ok ? undefined : `answered ${status}`;
      })
      .catch(() => "did not answer");
    if (failure && failure !== lastFailure && !stopping.signal.aborted)
      log.warn({ event: "heartbeat_failed" }, `the monitor ${failure}. Check heartbeat_url in the config`);
    lastFailure = failure;
  }

  const ticker = setInterval(() => {
    const monitor = url();
    const wasJustAsked = last !== undefined && last.url === monitor && clock.monotonic() - last.at < INTERVAL;
    if (monitor === undefined || wasJustAsked || !isWell()) return;
    last = { url: monitor, at: clock.monotonic() };
    void ask(monitor);
  }, TICK_MS);

  return () => {
    clearInterval(ticker);
    stopping.abort();
  };
}
