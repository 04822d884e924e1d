import type { Seconds } from "../../../core/base/time.ts";
import type { Clock } from "../../../core/ports/clock.ts";
import type { Alerts } from "../audit/alerts.ts";

/** Long enough for an adapter to start. */
const ALERT_IF_OFFLINE_FOR: Seconds = 30;

/** Tells the owners, once for each device, that a safety move is due and cannot be made. */
export interface HeldUpMoves {
  /** Alerts at once. */
  note(id: string, why: string): void;
  /** Alerts if the device stays out of reach. */
  noteUnreachable(id: string): void;
  /** Call it when the device's move is no longer held up, so that the next delay is alerted too. */
  forget(id: string): void;
}

export function createHeldUpMoves(clock: Pick<Clock, "monotonic">, alerts: Pick<Alerts, "raise">): HeldUpMoves {
  /** By device: since when its move has been held up, on the monotonic clock, or that the owners have been alerted. */
  const heldUp = new Map<string, Seconds | "alerted">();

  function note(id: string, why: string, alertAfter: Seconds = 0): void {
    const since = heldUp.get(id) ?? clock.monotonic();
    if (since === "alerted") return;
    const isTime = clock.monotonic() - since >= alertAfter;
    if (isTime) alerts.raise({ cause: "safety_waiting", subject: id, reason: `${id} is not yet made safe: ${why}` });
    heldUp.set(id, isTime ? "alerted" : since);
  }

  return {
    note,
    noteUnreachable: (id) => note(id, "it cannot be reached", ALERT_IF_OFFLINE_FOR),
    forget: (id) => void heldUp.delete(id),
  };
}
