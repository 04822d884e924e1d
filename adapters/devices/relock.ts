// The gateway times relocks and orders them. The adapter keeps a copy of each timer, for when it has lost the gateway.

import type { Seconds } from "../../core/base/time.ts";
import type { GatewayTimedMove } from "../../core/devices/kind.ts";
import { MAX_ATTEMPTS, RETRY_AFTER, WAIT_AFTER_RETURN } from "../../core/devices/safety-moves.ts";
import type { Device } from "./device.ts";
import type { Report } from "./driver.ts";
import type { GatewayLink } from "./heartbeat.ts";
import { isClosedBy, type OwnSensor } from "./own-sensor.ts";
import type { Reporter } from "./reporter.ts";

const CHECK_MS = 250;

const now = (): Seconds => performance.now() / 1000;

interface Timer {
  due: Seconds;
  attempts: number;
  /** The gateway has had this timer too. So if the gateway no longer has it, it has been cancelled. */
  isShared?: true;
}

interface Relock extends GatewayTimedMove {
  delay: Seconds;
  afterHand: boolean;
}

interface Deps {
  link: GatewayLink;
  reporter: Pick<Reporter, "safetyMove">;
  /** This adapter's sensors of the fact that `door_closed` names. */
  contacts: OwnSensor[];
}

/** Has a lock relock by itself, if the relock is due, the gateway is lost and the door is known to be closed. */
export function backUpRelock(lock: Device, move: Relock, { link, reporter, contacts }: Deps): Device {
  let timer: Timer | undefined;
  /** When we last set or cleared the timer. A heartbeat from before then knows less than we do. */
  let changedAt = -Infinity;
  let lastKnown: string | undefined;
  let ownDoor: Report["door"];
  let onlineSince = lock.state() === "offline" ? undefined : now();
  let isPerforming = false;
  /** Present from the start of our own relock until the gateway has been told of it. */
  let untold: Promise<void> | undefined;
  let markStopped = () => {};
  const stopped = new Promise<void>((resolve) => {
    markStopped = resolve;
  });

  function setTimer(delay: Seconds | undefined, attempts = 0): void {
    timer = delay === undefined ? undefined : { due: now() + delay, attempts };
    changedAt = performance.now();
  }

  function isDoorClosed(): boolean {
    if (move.waitsForDoor?.fact !== undefined) return isClosedBy(contacts) === true;
    return ownDoor === undefined || ownDoor === "closed";
  }

  function onReport({ state, live, door }: Pick<Report, "state" | "live" | "door">): void {
    ownDoor = door;
    onlineSince = state === "offline" ? undefined : (onlineSince ?? now());
    if (state === "offline" || state === "unknown") return;
    const before = lastKnown;
    lastKnown = state;
    if (state !== move.state) {
      const wasSafe = before === undefined || before === move.state;
      if (move.afterHand && wasSafe && !timer) setTimer(move.delay);
    } else if (live && !isPerforming) {
      // Until a relock has been tried, a repeat of "locked" may be from before the unlock.
      const isChange = before !== undefined && before !== state;
      if (isChange || timer?.attempts) setTimer(undefined);
    }
  }

  const perform: Device["perform"] = async (request) => {
    // The timer runs whatever the outcome: the door may be unlocked even if the lock did not confirm.
    if (request.verb !== move.verb) setTimer(move.delay);
    isPerforming = true;
    const result = await lock.perform(request);
    isPerforming = false;
    if (request.verb === move.verb && result.outcome === "confirmed") setTimer(undefined);
    return result;
  };

  function relockIfDue(): void {
    const isReachable = onlineSince !== undefined && now() - onlineSince >= WAIT_AFTER_RETURN;
    if (!timer || now() < timer.due || isPerforming || !link.isLost() || !isReachable || !isDoorClosed()) return;
    const attempts = timer.attempts + 1;
    setTimer(attempts < MAX_ATTEMPTS ? RETRY_AFTER : undefined, attempts);

    const told = perform({ verb: move.verb, args: {} }).then((result) =>
      reporter.safetyMove({ action: `${move.verb}(${lock.id})`, cause: "relock", ...result }),
    );
    const allTold = Promise.all([untold, told]).then(() => {
      if (untold === allTold) untold = undefined;
      changedAt = performance.now();
    });
    untold = allTold;
  }

  link.onBriefing(lock.id, (briefing, askedAt) => {
    if (askedAt < changedAt || isPerforming || untold) return;
    const relock = briefing?.relock;
    if (relock) timer = { due: now() + relock.due_in_sec, attempts: relock.attempts, isShared: true };
    else if (timer?.isShared) timer = undefined;
  });
  link.pollWhile(() => timer !== undefined);
  lock.watch(onReport);
  onReport({ state: lock.state(), live: false });
  const checks = setInterval(relockIfDue, CHECK_MS);

  return {
    ...lock,

    // Until the gateway has heard of our relock, it would grant a second one.
    beforeClaim: () => Promise.race([untold, stopped]),

    async perform(request) {
      if (!untold) return perform(request);
      return {
        outcome: "failed",
        reason: `the adapter has just relocked ${lock.id} by itself. Send the command again`,
      };
    },

    stop() {
      clearInterval(checks);
      markStopped();
      return lock.stop();
    },
  };
}
