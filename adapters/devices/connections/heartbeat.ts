import { during, type Session } from "./stay-connected.ts";

const BEAT_MS = 2000;
const STALL_MS = 6000;

export interface Heartbeat {
  /** Resolves once the peer has answered. A write that follows is unlikely to lie in a buffer until the link heals. */
  prove(): Promise<void>;
  /** Whether what arrives now was sent lately. If not, the session ends: old news must not be dated as new. */
  isCurrent(): boolean;
}

/** TCP hides a stalled link for minutes and then delivers everything, in both directions. This ends it in seconds. */
export function startHeartbeat(session: Session, ping: () => void): Heartbeat & { onPong(): void } {
  const unanswered: { sentAt: number; resolve(): void }[] = [];
  let provedAt = performance.now();

  function isCurrent(): boolean {
    if (performance.now() - provedAt > STALL_MS) session.abort(new Error("it stopped answering"));
    return !session.signal.aborted;
  }

  const pinged = () =>
    new Promise<void>((resolve) => {
      unanswered.push({ sentAt: performance.now(), resolve });
      ping();
    });

  const beat = setInterval(() => isCurrent() && void pinged(), BEAT_MS);
  session.signal.addEventListener("abort", () => clearInterval(beat));

  return {
    isCurrent,
    prove: () => during(session, pinged()),
    onPong() {
      const oldest = isCurrent() ? unanswered.shift() : undefined;
      provedAt = oldest?.sentAt ?? provedAt;
      oldest?.resolve();
    },
  };
}
