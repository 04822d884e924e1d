import { type Attempt, unlessAborted } from "./stay-connected.ts";

const BEAT_MS = 2000;
const STALL_MS = 6000;

export interface Heartbeat {
  /**
   * Pings the peer, and resolves when it answers. A write that follows is then unlikely to wait in a buffer of a
   * stalled connection.
   */
  roundTrip(): Promise<void>;
  /**
   * Says whether what arrives now was sent lately. If not, it aborts the attempt, so that an old message is not dated
   * as new.
   */
  isCurrent(): boolean;
}

/**
 * Pings a peer regularly, and aborts the attempt within seconds if the peer stops answering. TCP alone would hide a
 * stall for minutes, and then deliver everything late, in both directions.
 */
export function startHeartbeat(attempt: Attempt, ping: () => void): Heartbeat & { onPong(): void } {
  const unanswered: { sentAt: number; resolve(): void }[] = [];
  let lastAnsweredPingAt = performance.now();

  function isCurrent(): boolean {
    if (performance.now() - lastAnsweredPingAt > STALL_MS) attempt.abort(new Error("it stopped answering"));
    return !attempt.signal.aborted;
  }

  const pingAndWait = () =>
    new Promise<void>((resolve) => {
      unanswered.push({ sentAt: performance.now(), resolve });
      ping();
    });

  const beat = setInterval(() => isCurrent() && void pingAndWait(), BEAT_MS);
  attempt.signal.addEventListener("abort", () => clearInterval(beat));

  return {
    isCurrent,
    roundTrip: () => unlessAborted(attempt, pingAndWait()),
    onPong() {
      const oldest = isCurrent() ? unanswered.shift() : undefined;
      lastAnsweredPingAt = oldest?.sentAt ?? lastAnsweredPingAt;
      oldest?.resolve();
    },
  };
}
