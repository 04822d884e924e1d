// Times the safety move that each device's kind declares, such as a relock. It also backs up the moves that an adapter
// times, in case the adapter dies. A timer is on disk before the device moves. It stays until the device is known to be
// safe, or until the move has been tried three times.

import { MINUTE, type Seconds } from "../../../core/base/time.ts";
import type { ResolvedDevice } from "../../../core/config/resolve.ts";
import type { SafetyMove } from "../../../core/devices/kind.ts";
import { safetyMoveOf } from "../../../core/devices/kinds/index.ts";
import { makesSafe, positionsOf } from "../../../core/devices/verbs.ts";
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
/** How long to wait after a device comes back online. It may not yet have said that its door is open. */
const WAIT_AFTER_RETURN: Seconds = 1;
/** Long enough for an adapter to start. */
const ALERT_IF_OFFLINE_FOR: Seconds = 30;

/** The state of a door, by the value of the fact that says whether it is closed. */
const DOOR_STATES = new Map<unknown, string>([
  [true, "closed"],
  [false, "open"],
  [undefined, "unknown"],
]);

export interface SafetyTimers {
  /** Lists the safety moves that can still be claimed and, while the store cannot be written, the urgent commands too. */
  waiting(): DeviceTask[];
  /** Makes a device's safety move due at once. */
  makeDue(id: string): void;
  /** Says why a safety move that was sent should not be granted after all, if there is a reason. */
  whyNotDue(task: DeviceTask, device: ResolvedDevice): string | undefined;
  /** Starts the timer that a granted command needs, or counts an attempt at a safety move. Runs in the claim's transaction. */
  onClaim(task: DeviceTask, device: ResolvedDevice): void;
  /** Cancels the timer if the command is confirmed to have made the device safe. */
  onResult(task: DeviceTask, device: ResolvedDevice, outcome: Outcome): void;
  /** Cancels the timer if the report shows that the device has become safe. `before` is its last known state. */
  onLiveReport(id: string, before: string | undefined, state: string): void;
  /** Cancels the timer, because the adapter has made the safety move itself. */
  onSwitchedOff(id: string): void;
  /** Makes a move due at once if the adapter's previous run was timing it, and so never finished it. */
  onAdapterStart(id: string, uptime: Seconds): void;
  /** Sends each safety move that is due and that nothing holds up. */
  fireDue(): void;
  /** Corrects the timers after a change of clock or config. None is left longer to run than if it were set now. */
  adjust(clockStep?: Seconds): void;
}

interface Deps {
  devices: Pick<DeviceStates, "reported" | "isMoving">;
  facts: Pick<Facts, "get">;
  internalCommands: Pick<InternalCommands, "orderSafetyMove">;
  alerts: Pick<Alerts, "raise">;
}

export function createSafetyTimers(
  { store, journal, clock, config }: Pick<GatewayContext, "store" | "journal" | "clock" | "config">,
  { devices, facts, internalCommands, alerts }: Deps,
): SafetyTimers {
  /** By device: since when its move has been held up, on the monotonic clock, or that the owners have been alerted. */
  const heldUp = new Map<string, Seconds | "alerted">();

  function moveOf(id: string): SafetyMove | undefined {
    const device = config().devices.get(id);
    return device && safetyMoveOf(device);
  }

  function set(id: string, delay: Seconds, attempts = 0): void {
    store.safetyTimers.put(id, { due_at: clock.now() + delay, delay, attempts });
    heldUp.delete(id);
  }

  function cancel(id: string): void {
    if (store.safetyTimers.get(id)) journal.writeUrgently("lazy", () => store.safetyTimers.delete(id));
  }

  function doorObstacle(id: string, move: SafetyMove | undefined): string | undefined {
    if (!move?.waitsForDoor) return undefined;
    const { fact } = move.waitsForDoor;
    const seen = fact ? facts.get(fact) : undefined;
    const door = fact ? DOOR_STATES.get(seen?.unheard ? undefined : seen?.value) : devices.reported(id)?.door;
    if (door === "open") return "its door is open";
    return door === "unknown" ? "its door is not known to be closed" : undefined;
  }

  /** Notes that a move cannot be made yet, and alerts the owners once if that has lasted for `alertAfter`. */
  function holdUp(id: string, why: string, alertAfter: Seconds): void {
    const since = heldUp.get(id) ?? clock.monotonic();
    if (since === "alerted") return;
    const isTime = clock.monotonic() - since >= alertAfter;
    if (isTime) alerts.raise({ cause: "safety_waiting", subject: id, reason: `${id} is not yet made safe: ${why}` });
    heldUp.set(id, isTime ? "alerted" : since);
  }

  function waiting(): DeviceTask[] {
    return store.tasks
      .listActive()
      .filter((task) => task.state === "submitted" && clock.now() < task.due_at)
      .filter((task) => task.safety || (task.urgent && store.writeFailure() !== undefined));
  }

  function fire(id: string, move: SafetyMove): void {
    const { state = "offline", since = 0 } = devices.reported(id) ?? {};
    const isBusy = devices.isMoving(id) || waiting().some(({ worker }) => worker === id);
    const obstacle = doorObstacle(id, move);
    // A move that only the gateway times is made even if the device looks safe.
    // A report of "locked" may be a bridge's memory of the time before the unlock.
    const isDoneByAdapter = move.timedBy === "adapter" && state === move.state;

    if (state === "offline") holdUp(id, "it cannot be reached", ALERT_IF_OFFLINE_FOR);
    else if (isBusy || clock.monotonic() - since < WAIT_AFTER_RETURN) return;
    else if (isDoneByAdapter) cancel(id);
    else if (obstacle) holdUp(id, obstacle, 0);
    else internalCommands.orderSafetyMove(id, move);
  }

  return {
    waiting,
    makeDue: (id) => journal.writeUrgently("synced", () => set(id, 0)),

    whyNotDue({ worker: id }, device) {
      const isDue = (store.safetyTimers.get(id)?.due_at ?? Infinity) <= clock.now();
      return isDue ? doorObstacle(id, safetyMoveOf(device)) : "it is no longer due";
    },

    onClaim(task, device) {
      const attempts = (store.safetyTimers.get(task.worker)?.attempts ?? 0) + 1;
      const delay = delayAfter(task, device);
      if (delay !== undefined) set(task.worker, delay);
      else if (task.safety && attempts < MAX_ATTEMPTS) set(task.worker, RETRY_AFTER, attempts);
      else if (task.safety) cancel(task.worker);
    },

    onResult({ command, worker }, device, outcome) {
      if (outcome === "confirmed" && makesSafe(device, splitAction(command.action).verb)) cancel(worker);
    },

    onLiveReport(id, before, state) {
      const device = config().devices.get(id);
      if (!device || state !== safetyMoveOf(device)?.state || devices.isMoving(id)) return;
      // Until the safety move has been tried, only a change of state counts.
      // A repeat of "locked" may have been on its way while the door was being opened.
      const isChange = before !== state && positionsOf(device).includes(before ?? "");
      if (isChange || store.safetyTimers.get(id)?.attempts) cancel(id);
    },

    onSwitchedOff(id) {
      if (!devices.isMoving(id)) cancel(id);
    },

    onAdapterStart(id, uptime) {
      const timer = store.safetyTimers.get(id);
      const isFromPreviousRun = timer?.attempts === 0 && timer.due_at - timer.delay < clock.now() - uptime;
      if (!isFromPreviousRun || moveOf(id)?.timedBy !== "adapter") return;
      journal.writeUrgently("lazy", () => {
        alerts.raise({
          cause: "interrupted",
          subject: id,
          reason: `${id} was on a timer that its adapter did not finish`,
        });
        set(id, 0, 1);
      });
    },

    fireDue() {
      tryEach(store.safetyTimers.all(), ([id, { due_at }]) => {
        const move = moveOf(id);
        // The config may have lost the device, or its delay, since the timer was set.
        if (!move || (move.timedBy === "gateway" && move.delay === undefined)) cancel(id);
        else if (due_at <= clock.now()) fire(id, move);
      });
    },

    adjust(clockStep = 0) {
      for (const [id, timer] of store.safetyTimers.all()) {
        const move = moveOf(id);
        const configured = move?.timedBy === "gateway" && timer.attempts === 0 ? move.delay : undefined;
        const latest = clock.now() + (configured ?? timer.delay);
        store.safetyTimers.put(id, { ...timer, due_at: Math.min(timer.due_at + clockStep, latest) });
      }
    },
  };
}

/** Returns how long after this command the gateway must make the device safe, or undefined if it need not. */
function delayAfter({ command }: DeviceTask, device: ResolvedDevice): Seconds | undefined {
  const move = safetyMoveOf(device);
  const { verb } = splitAction(command.action);
  if (!move || verb === move.verb) return undefined;
  if (move.timedBy === "gateway") return move.delay;
  const limit = move.limitAfter(verb, command.args);
  // The adapter gets every chance to make the move itself first.
  return limit && GRANT_SECONDS + limit + 2 * device.confirm_within;
}
