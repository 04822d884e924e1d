import type { Seconds } from "../../core/base/time.ts";
import type { AdapterTimedMove } from "../../core/devices/kind.ts";
import type { Device } from "./device.ts";
import { type Cause, createSwitchOff, type SafetyMove } from "./switch-off.ts";

/** How long to leave a relay's own timer before we write to it. */
const GRACE: Seconds = 0.5;

/** The longest wait that `setTimeout` can count. Given more, it fires at once. */
const LONGEST_TIMER: Seconds = 2_147_483;

const now = (): Seconds => performance.now() / 1000;

/** Adds `pulse` and `max_on` to a relay. They are timed here, so they work while the gateway is out of reach. */
export function limitRelay(relay: Device, limits: AdapterTimedMove, record: (move: SafetyMove) => void): Device {
  const { maxOn, restsOff } = limits;
  const switchOff = createSwitchOff(relay, record);
  let deadline: { due: Seconds; cause: Cause; timer: NodeJS.Timeout } | undefined;
  let previous = relay.state();
  let stopping = false;

  /** Only ever brings the end nearer, so that repeating a command cannot hold the relay on. Returns the time left. */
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

  /** On a slow link, the end of a short pulse can reach the relay before its start. */
  async function expireAgainIfOn(cause: Cause): Promise<void> {
    await switchOff.finished();
    if (relay.state() === "on" && !stopping) await expire(cause);
  }

  relay.watch(({ state, live }) => {
    const wentOff = live && previous === "on" && state === "off";
    previous = state;
    if (stopping || switchOff.finished() || switchOff.isOwed()) return;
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

    async perform(order) {
      await switchOff.finished();
      if (stopping) return { outcome: "failed", reason: "the adapter is stopping" };
      // An `on` during a pulse keeps the pulse's end. A write with no time would cancel the relay's own timer.
      const isOnDuringPulse = order.verb === "on" && deadline !== undefined;
      const limit = isOnDuringPulse ? Infinity : limits.limitAfter(order.verb, order.args);
      const cause = order.verb === "pulse" ? "pulse" : (deadline?.cause ?? "max_on");
      // The clock starts before the write, and runs whatever the outcome: the relay may be on all the same.
      const offAfter = limit && offWithin(limit, cause, relay.canTime(limit) ? GRACE : 0);
      if (order.verb !== "off" && relay.state() !== "offline") switchOff.forget();
      const ending = await relay.perform({ ...order, verb: order.verb === "off" ? "off" : "on", offAfter });

      if (order.verb === "off" && ending.outcome === "confirmed") clearDeadline();
      else if (limit && !deadline) void expireAgainIfOn(cause);
      return ending;
    },

    async stop() {
      stopping = true;
      await switchOff.finished();
      const mayBeOn = deadline !== undefined || switchOff.isOwed();
      clearDeadline();
      if (restsOff || mayBeOn) await switchOff.now("shut_down", mayBeOn);
      switchOff.forget();
      await relay.stop();
    },
  };
}
