import { setTimeout as sleep } from "node:timers/promises";
import type { Caller } from "../../core/protocol/names.ts";
import { createFloodCounter, FLOOD_PAUSE_MS, hasPriority } from "../../core/protocol/operations/flood.ts";

export interface Throttle {
  /** Counts a request that the rate limit refused. Enough of them in a row begin a pause. */
  noteRefusal(caller: Caller, bytes: number): void;
  /** If the caller is flooding, resolves when its next request may be read. */
  pauseFor(caller: Caller): Promise<void> | undefined;
}

/**
 * Leaves a flooding principal's requests unread for a moment.
 * They wait in that principal's connections, at no cost to us.
 */
export function createThrottle(): Throttle {
  const counters = new Map<string, (bytes: number) => boolean>();
  const pauses = new Map<string, Promise<void>>();

  return {
    pauseFor: ({ id }) => pauses.get(id),
    noteRefusal({ id, role }, bytes) {
      if (hasPriority(role) || pauses.has(id)) return;
      const isFlood = counters.get(id) ?? createFloodCounter(() => performance.now());
      counters.set(id, isFlood);
      if (!isFlood(bytes)) return;
      counters.delete(id);
      pauses.set(
        id,
        sleep(FLOOD_PAUSE_MS, undefined, { ref: false }).then(() => void pauses.delete(id)),
      );
    },
  };
}
