// Times the safety move that each device's kind declares, such as a relock. It also backs up the moves that an adapter
// times, in case the adapter dies. A timer is on disk before the device moves. It stays until the device is known to be
// safe, or until the move has been tried three times.

import type { Seconds } from "../../../core/base/time.ts";
import type { ResolvedDevice } from "../../../core/config/resolve.ts";
import type { SafetyMove } from "../../../core/devices/kind.ts";
import { safetyMoveOf } from "../../../core/devices/kinds/index.ts";
import { MAX_ATTEMPTS, RETRY_AFTER, relocksAfterHand, WAIT_AFTER_RETURN } from "../../../core/devices/safety-moves.ts";
import { makesSafe, positionsOf } from "../../../core/devices/verbs.ts";
import { splitAction } from "../../../core/protocol/constants.ts";
import type { Briefing } from "../../../core/protocol/operations/actuation.ts";
import { type DeviceTask, GRANT_SECONDS, type Outcome } from "../../../core/tasks/task.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { Facts } from "../authority/facts.ts";
import type { InternalCommands } from "../messaging/internal-commands.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { tryEach } from "../runtime/jobs.ts";
import type { DeviceStates } from "./device-state.ts";
import type { HeldUpMoves } from "./held-up-moves.ts";

/** The state of a door, by the value of the fact that says whether it is closed. */
const DOOR_STATES = new Map<unknown, string>([
  [true, "closed"],
  [false, "open"],
  [undefined, "unknown"],
]);

export interface SafetyTimers {
  /** Lists the safety moves that can still be claimed and, while the store cannot be written, the urgent commands too. */
  waiting(): DeviceTask[];
  /** Says whether a device is moving, or has one of those commands waiting. It then gets no further safety move. */
  isBusy(id: string): boolean;
  /** Makes a device's safety move due at once. */
  makeDue(id: string): void;
  /** Returns the timer of a move that the gateway times, so that the adapter can make the move if it loses the gateway. */
  pendingRelock(id: string): Briefing["relock"];
  /** Says why a safety move that was sent should not be granted after all, if there is a reason. */
  whyNotDue(task: DeviceTask, device: ResolvedDevice): string | undefined;
  /** Starts the timer that a granted command needs, or counts an attempt at a safety move. Runs in the claim's transaction. */
  onClaim(task: DeviceTask, device: ResolvedDevice): void;
  /** Cancels the timer if the command is confirmed to have made the device safe. */
  onResult(task: DeviceTask, device: ResolvedDevice, outcome: Outcome): void;
  /**
   * Cancels the timer if the report shows that the device has become safe, and starts it for `relock_on: any`.
   * `before` is the device's last known state.
   */
  onReport(id: string, before: string | undefined, report: { state: string; live: boolean }): void;
  /** Cancels the timer, or counts an attempt, because the adapter has made the safety move itself. Runs in a write. */
  onAdapterMove(id: string, outcome: Outcome): void;
  /** Call it when a new run of an adapter is first heard. */
  onAdapterStart(adapter: string, uptime: Seconds): void;
  /** Sends each safety move that is due and that nothing holds up. */
  fireDue(): void;
  /** Corrects the timers after a change of clock or config. None is left longer to run than if it were set now. */
  adjust(clockStep?: Seconds): void;
}

interface Deps {
  heldUp: HeldUpMoves;
  states: Pick<DeviceStates, "reported" | "isMoving">;
  facts: Pick<Facts, "get">;
  internalCommands: Pick<InternalCommands, "orderSafetyMove">;
  alerts: Pick<Alerts, "raise">;
}

export function createSafetyTimers(
  { store, journal, clock, config }: Pick<GatewayContext, "store" | "journal" | "clock" | "config">,
  { states, heldUp, facts, internalCommands, alerts }: Deps,
): SafetyTimers {
  /** The devices that have had every attempt, and have not been safe since. Their reports start no new timer. */
  const givenUp = new Set<string>();

  function moveOf(id: string): SafetyMove | undefined {
    const device = config().devices.get(id);
    return device && safetyMoveOf(device);
  }

  function set(id: string, delay: Seconds, attempts = 0): void {
    store.safetyTimers.put(id, { due_at: clock.now() + delay, delay, attempts });
    heldUp.forget(id);
  }

  function cancel(id: string): void {
    if (store.safetyTimers.get(id)) journal.writeUrgently("lazy", () => store.safetyTimers.delete(id));
  }

  function doorObstacle(id: string, move: SafetyMove | undefined): string | undefined {
    if (!move?.waitsForDoor) return undefined;
    const { fact } = move.waitsForDoor;
    const seen = fact ? facts.get(fact) : undefined;
    const door = fact ? DOOR_STATES.get(seen?.unheard ? undefined : seen?.value) : states.reported(id)?.door;
    if (door === "open") return "its door is open";
    return door === "unknown" ? "its door is not known to be closed" : undefined;
  }

  function countAttempt(id: string): void {
    const attempts = (store.safetyTimers.get(id)?.attempts ?? 0) + 1;
    if (attempts < MAX_ATTEMPTS) set(id, RETRY_AFTER, attempts);
    else {
      cancel(id);
      givenUp.add(id);
    }
  }

  /** Starts the timer of a device that is open with no command to account for that, if its config asks for it. */
  function startAfterHand(id: string, device: ResolvedDevice): void {
    const move = safetyMoveOf(device);
    if (move?.timedBy !== "gateway" || !relocksAfterHand(device) || givenUp.has(id)) return;
    const { delay } = move;
    if (delay !== undefined && !store.safetyTimers.get(id)) journal.writeUrgently("synced", () => set(id, delay));
  }

  /** Makes a move due at once if the adapter's previous run was timing it, and so never finished it. */
  function finishIfInterrupted(id: string, uptime: Seconds): void {
    const timer = store.safetyTimers.get(id);
    const isFromPreviousRun = timer?.attempts === 0 && timer.due_at - timer.delay < clock.now() - uptime;
    if (!isFromPreviousRun || moveOf(id)?.timedBy !== "adapter") return;
    journal.writeUrgently("lazy", () => {
      const reason = `${id} was on a timer that its adapter did not finish`;
      alerts.raise({ cause: "interrupted", subject: id, reason });
      set(id, 0, 1);
    });
  }

  function waiting(): DeviceTask[] {
    return store.tasks
      .listActive()
      .filter((task) => task.state === "submitted" && clock.now() < task.due_at)
      .filter((task) => task.safety || (task.urgent && store.writeFailure() !== undefined));
  }

  const isBusy = (id: string) => states.isMoving(id) || waiting().some(({ worker }) => worker === id);

  function fire(id: string, move: SafetyMove): void {
    const { state = "offline", since = 0 } = states.reported(id) ?? {};
    const obstacle = doorObstacle(id, move);
    // A move that only the gateway times is made even if the device looks safe.
    // A report of "locked" may be a bridge's memory of the time before the unlock.
    const isDoneByAdapter = move.timedBy === "adapter" && state === move.state;

    if (state === "offline") heldUp.noteUnreachable(id);
    else if (isBusy(id) || clock.monotonic() - since < WAIT_AFTER_RETURN) return;
    else if (isDoneByAdapter) cancel(id);
    else if (obstacle) heldUp.note(id, obstacle);
    else internalCommands.orderSafetyMove(id, move);
  }

  return {
    waiting,
    isBusy,
    makeDue: (id) => journal.writeUrgently("synced", () => set(id, 0)),

    whyNotDue({ worker: id }, device) {
      const isDue = (store.safetyTimers.get(id)?.due_at ?? Infinity) <= clock.now();
      return isDue ? doorObstacle(id, safetyMoveOf(device)) : "it is no longer due";
    },

    pendingRelock(id) {
      const timer = moveOf(id)?.timedBy === "gateway" ? store.safetyTimers.get(id) : undefined;
      return timer && { due_in_sec: timer.due_at - clock.now(), attempts: timer.attempts };
    },

    onClaim(task, device) {
      const delay = delayAfter(task, device);
      if (delay !== undefined) set(task.worker, delay);
      else if (task.safety) countAttempt(task.worker);
    },

    onResult({ command, worker }, device, outcome) {
      if (outcome === "confirmed" && makesSafe(device, splitAction(command.action).verb)) cancel(worker);
    },

    onReport(id, before, { state, live }) {
      const device = config().devices.get(id);
      if (!device || !positionsOf(device).includes(state)) return;
      if (state !== safetyMoveOf(device)?.state) return startAfterHand(id, device);
      givenUp.delete(id);
      if (!live || states.isMoving(id)) return;
      // Until the safety move has been tried, only a change of state counts.
      // A repeat of "locked" may have been on its way while the door was being opened.
      const isChange = before !== state && positionsOf(device).includes(before ?? "");
      if (isChange || store.safetyTimers.get(id)?.attempts) cancel(id);
    },

    onAdapterMove(id, outcome) {
      // An adapter takes no command for a lock until it has reported its own relock, so no newer timer can be lost.
      const isRelock = moveOf(id)?.timedBy === "gateway";
      if (outcome === "confirmed" && (isRelock || !states.isMoving(id))) cancel(id);
      else if (isRelock && store.safetyTimers.get(id)) countAttempt(id);
    },

    onAdapterStart(adapter, uptime) {
      for (const id of config().adapters.get(adapter)?.devices.keys() ?? []) finishIfInterrupted(id, uptime);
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
