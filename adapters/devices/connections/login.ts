import { Misconfigured } from "./stay-connected.ts";

/** How long to wait before a refused password is tried again. The peer's own settings may have been corrected by then. */
export const RETRY_PASSWORD_AFTER_MS = 60_000;

export interface Login {
  /** Reads the secret for one attempt to connect. Throws the last refusal again if it is too soon to retry that secret. */
  secret(): string | undefined;
  /** Notes that the peer refused the secret that was read last, and returns the error to abort the attempt with. */
  refuse(reason: string): Misconfigured;
}

/** Keeps a refused secret from being tried again and again, for which a peer may ban us. A changed secret is tried at once. */
export function createLogin(read: () => string | undefined, retryAfterMs: number): Login {
  let current: string | undefined;
  let refused: { secret: string | undefined; until: number; error: Misconfigured } | undefined;

  return {
    secret() {
      current = read();
      if (refused && refused.secret === current && performance.now() < refused.until) throw refused.error;
      return current;
    },

    refuse(reason) {
      refused = { secret: current, until: performance.now() + retryAfterMs, error: new Misconfigured(reason) };
      return refused.error;
    },
  };
}
