// The safety moves that the gateway times: relocks, and switching off a relay whose adapter died in mid-pulse.
// A timer is on disk before the device moves, and stays there until the device is known to be safe again.

import { MINUTE, type Seconds } from "../../../core/base/time.ts";
import type { ResolvedDevice } from "../../../core/config/resolve.ts";
import { makesSafe, timeLimitOf } from "../../../core/devices/verbs.ts";
import { splitAction } from "../../../core/protocol/constants.ts";
import { type DeviceTask, GRANT_SECONDS, type Outcome } from "../../../core/tasks/task.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { Facts } from "../authority/facts.ts";
import type { InternalCommands } from "../messaging/internal-commands.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { tryEach } from "../runtime/jobs.ts";
import type { DeviceStates } from "./device-state.ts";

/** Each attempt that fails raises an alert, and a jammed bolt is not worth grinding for ever. */
const MAX_ATTEMPTS = 3;
const RETRY_AFTER = MINUTE;
/** A device that has just come back may not yet have said that its door is open. */
const SETTLE: Seconds = 1;
/** Long enough for an adapter to start. */
const ALERT_IF_AWAY_FOR: Seconds = 30;

const DOORS = new Map<unknown, string>([
  [true, "closed"],
  [false, "open"],
  [undefined, "unknown"],
]);
const SAFE_STATES = ["locked", "off"];
const isSafeVerb = ({ command }: DeviceTask, device: ResolvedDevice) =>
  makesSafe(device, splitAction(command.action).verb);

interface Parts {
  devices: DeviceStates;
  facts: Facts;
  own: InternalCommands;
  alerts: Alerts;
}

export type SafetyTimers = ReturnType<typeof createSafetyTimers>;

export function createSafetyTimers(
  { store, journal, clock, config }: GatewayContext,
  { devices, facts, own, alerts }: Parts,
) {
  /** By device: since when its move has been held up, on the monotonic clock, or that we have said so. */
  const heldUp = new Map<string, Seconds | "alerted">();

  function set(id: string, delay: Seconds, attempts = 0): void {
    store.safetyTimers.put(id, { due_at: clock.now() + delay, delay, attempts });
    heldUp.delete(id);
  }

  function cancel(id: string): void {
    if (store.safetyTimers.get(id)) journal.writeUrgently("lazy", () => store.safetyTimers.delete(id));
  }

  function doorObstacle(id: string, device: ResolvedDevice): string | undefined {
    if (device.kind !== "lock") return undefined;
    const seen = device.door_closed ? facts.get(device.door_closed) : undefined;
    const door = device.door_closed ? DOORS.get(seen?.unheard ? undefined : seen?.value) : devices.reported(id)?.door;
    if (door === "open") return "its door is open";
    return door === "unknown" ? "its door is not known to be closed" : undefined;
  }

  function holdUp(id: string, why: string, patience: Seconds): void {
    const since = heldUp.get(id) ?? clock.monotonic();
    if (since === "alerted") return;
    const isTime = clock.monotonic() - since >= patience;
    if (isTime) alerts.raise({ cause: "safety_waiting", subject: id, reason: `${id} is not yet made safe: ${why}` });
    heldUp.set(id, isTime ? "alerted" : since);
  }

  /** The safety moves that can still be claimed and, while the store cannot be written, the urgent commands too. */
  function waiting(): DeviceTask[] {
    return store.tasks
      .listActive()
      .filter((task) => task.state === "submitted" && clock.now() < task.due_at)
      .filter((task) => task.safety || (task.urgent && store.trouble() !== undefined));
  }

  function fire(id: string, device: ResolvedDevice): void {
    const { state = "offline", since = 0 } = devices.reported(id) ?? {};
    const isBusy = devices.isMoving(id) || waiting().some(({ worker }) => worker === id);
    const obstacle = doorObstacle(id, device);
    // "locked" is not enough, since it may be a bridge's memory of the time before the unlock.
    const isSafe = state === "off";

    if (state === "offline") holdUp(id, "it cannot be reached", ALERT_IF_AWAY_FOR);
    else if (isBusy || clock.monotonic() - since < SETTLE) return;
    else if (isSafe) cancel(id);
    else if (obstacle) holdUp(id, obstacle, 0);
    else own.orderSafetyMove(id, device.kind === "lock" ? "relock" : "switch_off");
  }

  return {
    waiting,
    relockNow: (id: string) => journal.writeUrgently("synced", () => set(id, 0)),

    /** Why a safety move that was ordered should not be made after all. */
    objectionTo({ worker: id }: DeviceTask, device: ResolvedDevice): string | undefined {
      const isDue = (store.safetyTimers.get(id)?.due_at ?? Infinity) <= clock.now();
      return isDue ? doorObstacle(id, device) : "it is no longer due";
    },

    /** Part of the claim's transaction. */
    onClaim(task: DeviceTask, device: ResolvedDevice): void {
      const attempts = (store.safetyTimers.get(task.worker)?.attempts ?? 0) + 1;
      const delay = delayAfter(task, device);
      if (delay !== undefined) set(task.worker, delay);
      else if (task.safety && attempts < MAX_ATTEMPTS) set(task.worker, RETRY_AFTER, attempts);
      else if (task.safety) cancel(task.worker);
    },

    onResult(task: DeviceTask, device: ResolvedDevice, outcome: Outcome): void {
      if (isSafeVerb(task, device) && outcome === "confirmed") cancel(task.worker);
    },

    /** Until we have tried to lock it, only a change counts: a repeat of "locked" may have been on its way while the door was being opened. */
    onLiveReport(id: string, before: string | undefined, state: string): void {
      const wasUnsafe = ["unlocked", "unlatched", "jammed", "on"].includes(before ?? "");
      const isNews = wasUnsafe || Boolean(store.safetyTimers.get(id)?.attempts);
      if (isNews && SAFE_STATES.includes(state) && !devices.isMoving(id)) cancel(id);
    },

    onSwitchedOff(id: string): void {
      if (!devices.isMoving(id)) cancel(id);
    },

    /** A relay's timer from before its adapter started is one that the adapter's last run did not finish. */
    onAdapterStart(id: string, uptime: Seconds): void {
      const timer = store.safetyTimers.get(id);
      const isOrphaned = timer?.attempts === 0 && timer.due_at - timer.delay < clock.now() - uptime;
      if (!isOrphaned || config().devices.get(id)?.kind !== "relay") return;
      journal.writeUrgently("lazy", () => {
        alerts.raise({
          cause: "interrupted",
          subject: id,
          reason: `${id} was on a timer that its adapter did not finish`,
        });
        set(id, 0, 1);
      });
    },

    fireDue(): void {
      tryEach(store.safetyTimers.all(), ([id, { due_at }]) => {
        const device = config().devices.get(id);
        if (!device || !(device.kind === "relay" || (device.kind === "lock" && device.relock_after))) cancel(id);
        else if (due_at <= clock.now()) fire(id, device);
      });
    },

    /** After a change of clock or config, no timer has longer to run than it would if it were set now. */
    adjust(clockStep: Seconds = 0): void {
      for (const [id, timer] of store.safetyTimers.all()) {
        const device = config().devices.get(id);
        const longest = (device?.kind === "lock" && timer.attempts === 0 && device.relock_after) || timer.delay;
        store.safetyTimers.put(id, { ...timer, due_at: Math.min(timer.due_at + clockStep, clock.now() + longest) });
      }
    },
  };
}

function delayAfter(task: DeviceTask, device: ResolvedDevice): Seconds | undefined {
  if (device.kind === "lock") return isSafeVerb(task, device) ? undefined : device.relock_after;
  if (device.kind !== "relay") return undefined;
  const limit = timeLimitOf(device, splitAction(task.command.action).verb, task.command.args);
  // Not before the adapter, which times the relay, has had every chance to switch it off itself.
  return limit && GRANT_SECONDS + limit + 2 * device.confirm_within;
}
