import type { Seconds } from "../../core/base/time.ts";
import { waitAfterFailedSwitchOffs } from "../../core/devices/safety-moves.ts";
import type { Input } from "../../core/protocol/operations/index.ts";
import type { Device, MoveResult } from "./device.ts";

export type SafetyMove = Input<"device.safety_move">;
export type Cause = SafetyMove["cause"];

/** How long a relay has to say that it is off already. */
const ANSWER_WITHIN: Seconds = 0.5;

interface SwitchOff {
  /** Switches the relay off and records the outcome. `mayBeOn` means that the adapter may have switched it on. */
  now(cause: Cause, mayBeOn: boolean): Promise<void>;
  /** Switches the relay off now or, if it is offline, as soon as it is back. */
  whenReachable(cause: Cause): void;
  /** Returns the attempt that is under way, if there is one. */
  underway(): Promise<void> | undefined;
  /** Says whether a switch-off is waiting for a retry, or for the relay to come back. */
  isPending(): boolean;
  /** Drops the switch-off that is waiting. */
  forget(): void;
}

/** Switches a relay off, and tries again: when the relay comes back online, and for as long as it may be on. */
export function createSwitchOff(relay: Device, record: (move: SafetyMove) => void): SwitchOff {
  let underway: Promise<void> | undefined;
  let pending: { cause: Cause; mayBeOn: boolean; retry?: NodeJS.Timeout } | undefined;
  let failures = 0;

  function forget(): void {
    clearTimeout(pending?.retry);
    pending = undefined;
  }

  /**
   * Some relays work a garage door. So a relay is not written to if we have not switched it on, and it says that it is
   * off.
   */
  async function attempt(mayBeOn: boolean): Promise<MoveResult> {
    const isWorthAsking = !mayBeOn && !["on", "offline"].includes(relay.state());
    if (isWorthAsking && (await answersOff(relay))) return { outcome: "confirmed", reason: "it was off already" };
    return relay.perform({ verb: "off", args: {} });
  }

  function now(cause: Cause, mayBeOn: boolean): Promise<void> {
    forget();
    underway ??= attempt(mayBeOn).then((result) => {
      underway = undefined;
      record({ action: `off(${relay.id})`, cause, ...result });
      if (result.outcome === "confirmed") failures = 0;
      else if (relay.state() === "offline") pending = { cause, mayBeOn };
      // A relay that reports only changes never confirms that it was off all along.
      else if (mayBeOn || relay.state() === "on") {
        const retryAfter = waitAfterFailedSwitchOffs(++failures);
        pending = { cause, mayBeOn, retry: setTimeout(() => void now(cause, mayBeOn), retryAfter * 1000) };
      }
    });
    return underway;
  }

  relay.watch(({ state, live }) => {
    if (!pending || state === "offline") return;
    if (!pending.retry) void now(pending.cause, pending.mayBeOn);
    else if (live && state === "off") {
      failures = 0;
      forget();
    }
  });

  return {
    now,
    forget,
    underway: () => underway,
    isPending: () => pending !== undefined,
    whenReachable(cause) {
      if (relay.state() === "offline") pending = { cause, mayBeOn: false };
      else void now(cause, false);
    },
  };
}

/** Asks the relay for its state, and resolves to whether it promptly says that it is off. */
function answersOff(relay: Device): Promise<boolean> {
  return new Promise((resolve) => {
    const timeout = setTimeout(answer, ANSWER_WITHIN * 1000, false);
    const unwatch = relay.watch(({ state, live }) => live && answer(state === "off"));
    function answer(isOff: boolean): void {
      clearTimeout(timeout);
      unwatch();
      resolve(isOff);
    }
    relay.refresh();
  });
}
