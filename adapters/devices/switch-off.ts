import { MINUTE, type Seconds } from "../../core/base/time.ts";
import type { Input } from "../../core/protocol/operations/index.ts";
import type { Device, MoveResult } from "./device.ts";

export type SafetyMove = Input<"device.safety_move">;
export type Cause = SafetyMove["cause"];

/** How long a relay has to say that it is off already. */
const ANSWER_WITHIN: Seconds = 0.5;
const FIRST_RETRY: Seconds = 1;
const SLOWEST_RETRY = 15 * MINUTE;

/** Gets a relay off, and keeps at it: when the relay is back, and for as long as it may be on. */
export function createSwitchOff(relay: Device, record: (move: SafetyMove) => void) {
  let underway: Promise<void> | undefined;
  let owed: { cause: Cause; mayBeOn: boolean; retry?: NodeJS.Timeout } | undefined;
  let retryAfter = FIRST_RETRY;

  function forget(): void {
    clearTimeout(owed?.retry);
    owed = undefined;
  }

  /** Some relays work a garage door, so one that we have not switched on, and that says it is off, is left alone. */
  async function attempt(mayBeOn: boolean): Promise<MoveResult> {
    const isWorthAsking = !mayBeOn && !["on", "offline"].includes(relay.state());
    if (isWorthAsking && (await answersOff(relay))) return { outcome: "confirmed", reason: "it was off already" };
    return relay.perform({ verb: "off", args: {} });
  }

  function now(cause: Cause, mayBeOn: boolean): Promise<void> {
    forget();
    underway ??= attempt(mayBeOn).then((ending) => {
      underway = undefined;
      record({ action: `off(${relay.id})`, cause, ...ending });
      if (ending.outcome === "confirmed") retryAfter = FIRST_RETRY;
      else if (relay.state() === "offline") owed = { cause, mayBeOn };
      // A relay that speaks only of changes never confirms that it was off all along.
      else if (mayBeOn || relay.state() === "on") {
        owed = { cause, mayBeOn, retry: setTimeout(() => void now(cause, mayBeOn), retryAfter * 1000) };
        retryAfter = Math.min(retryAfter * 4, SLOWEST_RETRY);
      }
    });
    return underway;
  }

  relay.watch(({ state, live }) => {
    if (!owed || state === "offline") return;
    if (!owed.retry) void now(owed.cause, owed.mayBeOn);
    else if (live && state === "off") forget();
  });

  return {
    now,
    forget,
    finished: () => underway,
    isOwed: () => owed !== undefined,
    whenReachable(cause: Cause): void {
      if (relay.state() === "offline") owed = { cause, mayBeOn: false };
      else void now(cause, false);
    },
  };
}

function answersOff(relay: Device): Promise<boolean> {
  return new Promise((resolve) => {
    const patience = setTimeout(answer, ANSWER_WITHIN * 1000, false);
    const unwatch = relay.watch(({ state, live }) => live && answer(state === "off"));
    function answer(isOff: boolean): void {
      clearTimeout(patience);
      unwatch();
      resolve(isOff);
    }
    relay.refresh();
  });
}
