import type { Seconds } from "../../core/base/time.ts";
import type { AdapterTimedMove } from "../../core/devices/kind.ts";
import type { Device } from "./device.ts";
import type { OffWhenWatch } from "./off-when.ts";
import { type Cause, createSwitchOff, type SafetyMove } from "./switch-off.ts";

/** How long the adapter waits for a relay's own timer, before it switches the relay off itself. */
const GRACE: Seconds = 0.5;

/** The longest wait that `setTimeout` can count. Given more, it fires at once. */
const LONGEST_TIMER: Seconds = 2_147_483;

const now = (): Seconds => performance.now() / 1000;

/**
 * Adds `pulse`, `max_on` and `off_when` to a relay. The adapter sees to them, so they work while the gateway is out of
 * reach.
 */
export function limitRelay(
  relay: Device,
  limits: AdapterTimedMove,
  record: (move: SafetyMove) => void,
  offWhen?: OffWhenWatch,
): Device {
  const { maxOn, restsOff } = limits;
  const switchOff = createSwitchOff(relay, record);
  let deadline: { due: Seconds; cause: Cause; timer: NodeJS.Timeout } | undefined;
  let previous = relay.state();
  let stopping = false;

  /**
   * Makes sure that the relay is switched off within `seconds`, and returns the time left. A deadline is never put
   * back, so repeating a command cannot hold the relay on.
   */
  function offWithin(seconds: Seconds, cause: Cause, grace: Seconds = 0): Seconds {
    if (deadline && deadline.due <= now() + seconds) return Math.max(0.1, deadline.due - now());
    clearDeadline();
    deadline = { due: now() + seconds, cause, timer: expireAfter(seconds + grace, cause) };
    return seconds;
  }

  function expireAfter(seconds: Seconds, cause: Cause): NodeJS.Timeout {
    if (seconds <= LONGEST_TIMER) return setTimeout(() => void expire(cause), seconds * 1000);
    return setTimeout(() => {
      if (deadline) deadline.timer = expireAfter(seconds - LONGEST_TIMER, cause);
    }, LONGEST_TIMER * 1000);
  }

  function clearDeadline(): void {
    clearTimeout(deadline?.timer);
    deadline = undefined;
  }

  function expire(cause: Cause): Promise<void> {
    clearDeadline();
    return switchOff.now(cause, true);
  }

  /** On a slow connection, the end of a short pulse can reach the relay before its start. */
  async function expireAgainIfOn(cause: Cause): Promise<void> {
    await switchOff.underway();
    if (relay.state() === "on" && !stopping) await expire(cause);
  }

  /** A relay whose state is unknown may be on. One that is offline is dealt with when it reports again. */
  async function keepOff(): Promise<void> {
    await switchOff.underway();
    if (!offWhen?.holds() || stopping || switchOff.isPending()) return;
    if (!["off", "offline"].includes(relay.state())) await expire("off_when");
  }

  relay.watch(() => void keepOff());
  offWhen?.onStart(() => {
    // A switch-off that has been failing may be a long way from its next try.
    if (relay.state() !== "offline") switchOff.forget();
    void keepOff();
  });

  relay.watch(({ state, live }) => {
    const wentOff = live && previous === "on" && state === "off";
    previous = state;
    if (stopping || switchOff.underway() || switchOff.isPending()) return;
    if (state === "on" && maxOn !== undefined) offWithin(maxOn, "max_on");
    else if (wentOff && deadline) {
      const wasItsOwnTimer = deadline.due - now() < GRACE;
      if (wasItsOwnTimer) record({ action: `off(${relay.id})`, cause: deadline.cause, outcome: "confirmed" });
      clearDeadline();
    }
  });
  if (restsOff) switchOff.whenReachable("start_up");

  return {
    ...relay,

    beforeClaim: offWhen?.recheck,

    async perform(request) {
      await switchOff.underway();
      if (stopping) return { outcome: "failed", reason: "the adapter is stopping" };
      if (request.verb !== "off" && offWhen?.holds())
        return { outcome: "failed", reason: `${relay.id} must stay off, because its off_when has just begun to hold` };
      // An `on` during a pulse keeps the pulse's end. A write with no time would cancel the relay's own timer.
      const isOnDuringPulse = request.verb === "on" && deadline !== undefined;
      const limit = isOnDuringPulse ? Infinity : limits.limitAfter(request.verb, request.args);
      const cause = request.verb === "pulse" ? "pulse" : (deadline?.cause ?? "max_on");
      // The clock starts before the write, and runs whatever the outcome: the relay may be on even if it did not confirm.
      const offAfter = limit && offWithin(limit, cause, relay.canTime(limit) ? GRACE : 0);
      if (request.verb !== "off" && relay.state() !== "offline") switchOff.forget();
      const result = await relay.perform({ ...request, verb: request.verb === "off" ? "off" : "on", offAfter });

      if (request.verb === "off" && result.outcome === "confirmed") clearDeadline();
      else if (limit && !deadline) void expireAgainIfOn(cause);
      return result;
    },

    async stop() {
      stopping = true;
      await switchOff.underway();
      const mayBeOn = deadline !== undefined || switchOff.isPending();
      clearDeadline();
      if (restsOff || mayBeOn) await switchOff.now("shut_down", mayBeOn);
      switchOff.forget();
      await relay.stop();
    },
  };
}
