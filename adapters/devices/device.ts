import { messageOf } from "../../core/base/errors.ts";
import type { JsonObject } from "../../core/base/json.ts";
import { formatDuration, type Seconds } from "../../core/base/time.ts";
import type { DeviceConfig } from "../../core/config/devices.ts";
import { kindOf } from "../../core/devices/kinds/index.ts";
import {
  alertsWhenMovedByHand,
  canBeStopped,
  canPerform,
  targetOf,
  type Verb,
  verbsOf,
} from "../../core/devices/verbs.ts";
import { watchForArrival } from "./arrival.ts";
import { type Driver, NotMoved, type OnReport, offline, type Report, UNKNOWN } from "./driver.ts";
import { watchUnexpectedMoves } from "./unexpected-moves.ts";

const NEVER_HEARD = ", nor any state since its adapter started";
/** A slow device that stays silent is asked for its state this often. A quick one is asked halfway to its deadline. */
const ASK_EVERY: Seconds = 10;

export interface MoveRequest {
  verb: string;
  args: JsonObject;
  /** For a relay: how long it may stay on. */
  offAfter?: Seconds;
  /** When the grant lapses, by `performance.now()`. A safety move that the adapter times has no grant. */
  goodUntil?: number;
}

export interface MoveResult {
  outcome: "confirmed" | "failed" | "unknown";
  reason?: string;
}

export interface Device {
  id: string;
  /** Says whether the device's own timer can switch it off after exactly this long. */
  canTime(seconds: Seconds): boolean;
  state(): string;
  /** Says why the device cannot be commanded now, if it cannot. */
  obstacle(): string | undefined;
  /** Says whether a move is under way that another verb, such as `stop`, can cut short. */
  isInterruptible(): boolean;
  /** Passes every report from now on to `watcher`. Returns a function that stops this. */
  watch(watcher: OnReport): () => void;
  /** Asks the device to report its state. */
  refresh(): void;
  /** Resolves when a command for the device may be claimed. Until then, the gateway has yet to hear something that its decision needs. */
  beforeClaim?(): Promise<void>;
  /** Writes to the device once, and resolves to the outcome. */
  perform(request: MoveRequest): Promise<MoveResult>;
  stop(): Promise<void>;
}

interface UnfinishedMove {
  giveUp(reason: string): void;
  /** Takes the outcome of a `stop` that was sent to the device during this move. */
  onStopEnded(outcome: MoveResult["outcome"]): void;
}

interface DeviceListeners {
  onReport: OnReport;
  onUnexpectedMove(reason: string): void;
}

/**
 * Starts a driver, and adds the behaviour that all devices share. Above all, only a live report that follows the write
 * can confirm a move.
 */
export function openDevice(
  id: string,
  config: DeviceConfig,
  start: (onReport: OnReport) => Driver,
  listeners: DeviceListeners,
): Device {
  const { failures = [] } = kindOf(config).states;
  const moveWatcher = watchUnexpectedMoves(
    id,
    config,
    alertsWhenMovedByHand(config) ? listeners.onUnexpectedMove : () => {},
  );
  const watchers = new Set<OnReport>([listeners.onReport, moveWatcher.onReport]);
  const unfinished = new Set<UnfinishedMove>();
  /** The stops that have been sent to the device, and have not yet ended. */
  const stopsUnderWay = new Set<UnfinishedMove>();
  let last = offline("its adapter is still connecting");
  /**
   * Whether a move has ended as unknown, with no live report since. A hub's memory of the device is then not trusted.
   */
  let isInDoubt = false;
  let isEverHeard = false;
  let stopped = false;

  function publish(received: Report): void {
    const report = received.secondHand && isInDoubt ? { ...received, live: false } : received;
    isInDoubt &&= !report.live;
    isEverHeard ||= report.state !== "offline" && report.state !== "unknown";
    last = report;
    for (const watcher of [...watchers]) watcher(report);
  }

  const driver = start(publish);
  const whyOffline = () => `${id} is offline${last.trouble ? `: ${last.trouble}` : ""}`;
  // A refresh that fails needs no handling: no report comes, and the move times out.
  const refresh = () => void (async () => driver.refresh?.())().catch(() => {});

  function describeSilence(awaited: string): string {
    const silence = `${id} did not report ${awaited} within ${formatDuration(config.confirm_within)}`;
    const hint = driver.explainSilence?.(isEverHeard) ?? (isEverHeard ? undefined : "check its topic or name");
    return `${silence}${isEverHeard ? "" : NEVER_HEARD}${hint ? `; ${hint}` : ""}`;
  }

  function drive({ goodUntil = Infinity, ...move }: MoveRequest, verb: Verb): Promise<MoveResult> {
    return new Promise((resolve) => {
      /** The last report from before the write. It is undefined until the write has begun. */
      let before: Report | undefined;
      let writeError = "";
      let stopExpecting = () => {};
      const thisMove = { giveUp, onStopEnded };
      // A cover with no position says `open` wherever it stops, so no report confirms a move while it is being stopped.
      const isBeingStopped = () => !verb.interrupts && stopsUnderWay.size > 0;
      const arrival = watchForArrival(config, verb, move.args, {
        refresh,
        onArrival: () => end({ outcome: "confirmed" }),
      });
      let nextAsk = setTimeout(ask, Math.min(config.confirm_within / 2, ASK_EVERY) * 1000);
      const deadline = setTimeout(
        () => giveUp(describeSilence(arrival.awaited) + writeError),
        config.confirm_within * 1000,
      );

      function ask(): void {
        nextAsk = setTimeout(ask, ASK_EVERY * 1000);
        refresh();
      }

      function begin(): void {
        if (!unfinished.has(thisMove) || performance.now() >= goodUntil) {
          throw new NotMoved("the grant lapsed before the device could be told");
        }
        if (isBeingStopped()) throw new NotMoved(`${id} is being stopped. Send the command again when it has stopped`);
        before = last;
        stopExpecting();
        stopExpecting = moveWatcher.expect(targetOf(verb, move.args).get("state"), move.offAfter !== undefined);
        if (verb.interrupts) stopsUnderWay.add(thisMove);
      }

      function watchForOutcome(report: Report): void {
        if (report.state === "offline") giveUp(whyOffline());
        else if (before && report.refusal) end({ outcome: "failed", reason: `${id} refused: ${report.refusal}` });
        else if (!before || !report.live) return;
        else if (!isBeingStopped() && arrival.hear(report)) return;
        else if (failures.includes(report.state)) end({ outcome: "failed", reason: `${id} is ${report.state}` });
        else if (report.trouble) end({ outcome: "failed", reason: `${id} refused: ${report.trouble}` });
      }

      function giveUp(reason: string): void {
        end({ outcome: before ? "unknown" : "failed", reason });
        // What the device reported before the write may no longer be true.
        if (before === last) publish({ ...UNKNOWN, door: last.door });
      }

      /** A stop that has failed has changed nothing, so the move goes on. */
      function onStopEnded(outcome: MoveResult["outcome"]): void {
        if (verb.interrupts || outcome === "failed") return;
        if (outcome === "unknown") giveUp(`${id} was told to stop on its way, and did not report that it had`);
        else end({ outcome: "failed", reason: `${id} was stopped before it reported ${arrival.awaited}` });
      }

      function end(result: MoveResult): void {
        if (!unfinished.delete(thisMove)) return;
        arrival.stop();
        clearTimeout(nextAsk);
        clearTimeout(deadline);
        watchers.delete(watchForOutcome);
        if (result.outcome === "unknown") isInDoubt = true;
        else stopExpecting();
        if (stopsUnderWay.delete(thisMove)) for (const other of [...unfinished]) other.onStopEnded(result.outcome);
        resolve(result);
      }

      async function write(): Promise<void> {
        await driver.write({ ...move, begin });
        // A device that was in the target state already may not report again unless it is asked.
        if (unfinished.has(thisMove) && arrival.isReached(last)) refresh();
      }

      watchers.add(watchForOutcome);
      unfinished.add(thisMove);
      write().catch((error) => {
        if (error instanceof NotMoved || !before) end({ outcome: "failed", reason: messageOf(error) });
        else writeError = ` (${messageOf(error)})`;
      });
    });
  }

  return {
    id,
    canTime: (seconds) => driver.canTime?.(seconds) ?? false,
    state: () => last.state,
    obstacle: () => (last.state === "offline" ? whyOffline() : undefined),
    isInterruptible: () => unfinished.size > 0 && canBeStopped(config),
    refresh,

    watch(watcher) {
      watchers.add(watcher);
      return () => void watchers.delete(watcher);
    },

    async perform(request) {
      const verb = verbsOf(config).get(request.verb);
      if (!verb || !canPerform(config, request.verb))
        return { outcome: "failed", reason: `this adapter's ${id} has no verb ${request.verb}` };
      if (stopped) return { outcome: "failed", reason: "the adapter is stopping" };
      if (last.state === "offline") return { outcome: "failed", reason: whyOffline() };
      return drive(request, verb);
    },

    async stop() {
      stopped = true;
      for (const { giveUp } of [...unfinished]) giveUp("the adapter stopped before the device reported");
      watchers.clear();
      await driver.stop?.();
    },
  };
}
