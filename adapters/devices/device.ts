import { messageOf } from "../../core/base/errors.ts";
import type { JsonObject } from "../../core/base/json.ts";
import { formatList } from "../../core/base/text.ts";
import { formatDuration, type Seconds } from "../../core/base/time.ts";
import type { DeviceConfig } from "../../core/config/devices.ts";
import { kindOf } from "../../core/devices/kinds/index.ts";
import { canPerform, meets, type TargetState, targetOf, verbsOf } from "../../core/devices/verbs.ts";
import { type Driver, NotMoved, type OnReport, offline, type Report, UNKNOWN } from "./driver.ts";
import { watchUnexpectedMoves } from "./unexpected-moves.ts";

const NEVER_HEARD = ", nor any state since its adapter started";

interface MoveRequest {
  verb: string;
  args: JsonObject;
  offAfter?: Seconds;
  /** When the grant lapses, by `performance.now()`. A safety move needs none. */
  goodUntil?: number;
}

export interface MoveResult {
  outcome: "confirmed" | "failed" | "unknown";
  reason?: string;
}

export interface Device {
  id: string;
  canTime(seconds: Seconds): boolean;
  state(): string;
  /** Why it cannot be told anything now. */
  obstacle(): string | undefined;
  /** Tells the watcher every report from now on, and returns the way to stop. */
  watch(watcher: OnReport): () => void;
  refresh(): void;
  perform(order: MoveRequest): Promise<MoveResult>;
  stop(): Promise<void>;
}

interface DeviceListeners {
  report: OnReport;
  surprise(reason: string): void;
}

/** Gives a driver the behaviour that all devices share: only a live report after the write decides an outcome. */
export function openDevice(
  id: string,
  config: DeviceConfig,
  start: (tell: OnReport) => Driver,
  audience: DeviceListeners,
): Device {
  const { failures = [] } = kindOf(config).states;
  const lookout = watchUnexpectedMoves(id, config, audience.surprise);
  const watchers = new Set<OnReport>([audience.report, lookout.onReport]);
  const unfinished = new Set<(reason: string) => void>();
  let last = offline("its adapter is still connecting");
  let isInDoubt = false;
  let isEverHeard = false;
  let stopped = false;

  function tell(said: Report): void {
    const report = said.secondHand && isInDoubt ? { ...said, live: false } : said;
    isInDoubt &&= !report.live;
    isEverHeard ||= report.state !== "offline" && report.state !== "unknown";
    last = report;
    for (const watcher of [...watchers]) watcher(report);
  }

  const driver = start(tell);
  const whyOffline = () => `${id} is offline${last.trouble ? `: ${last.trouble}` : ""}`;
  // A question that fails needs no handling: the silence that follows does the same work.
  const refresh = () => void (async () => driver.refresh?.())().catch(() => {});

  function describeSilence(target: TargetState): string {
    const silence = `${id} did not report ${describe(target)} within ${formatDuration(config.confirm_within)}`;
    const hint = driver.explainSilence?.(isEverHeard) ?? (isEverHeard ? undefined : "check its topic or name");
    return `${silence}${isEverHeard ? "" : NEVER_HEARD}${hint ? `; ${hint}` : ""}`;
  }

  function drive({ goodUntil = Infinity, ...move }: MoveRequest, target: TargetState): Promise<MoveResult> {
    return new Promise((resolve) => {
      /** The last report from before the write, once there has been one. */
      let before: Report | undefined;
      let fault = "";
      let settle = () => {};
      const isReached = ({ state, attributes }: Report) => meets(target, { ...attributes, state });
      const nudge = setTimeout(refresh, config.confirm_within * 500);
      const deadline = setTimeout(() => giveUp(describeSilence(target) + fault), config.confirm_within * 1000);

      function begin(): void {
        if (!unfinished.has(giveUp) || performance.now() >= goodUntil) {
          throw new NotMoved("the grant lapsed before the device could be told");
        }
        before = last;
        settle();
        settle = lookout.expect(target.get("state"), move.offAfter !== undefined);
      }

      function onReport(report: Report): void {
        if (report.state === "offline") giveUp(whyOffline());
        else if (before && report.refusal) end({ outcome: "failed", reason: `${id} refused: ${report.refusal}` });
        else if (!before || !report.live) return;
        else if (isReached(report)) end({ outcome: "confirmed" });
        else if (failures.includes(report.state)) end({ outcome: "failed", reason: `${id} is ${report.state}` });
        else if (report.trouble) end({ outcome: "failed", reason: `${id} refused: ${report.trouble}` });
      }

      function giveUp(reason: string): void {
        end({ outcome: before ? "unknown" : "failed", reason });
        // What it said before the write may no longer be so.
        if (before === last) tell({ ...UNKNOWN, door: last.door });
      }

      function end(ending: MoveResult): void {
        if (!unfinished.delete(giveUp)) return;
        clearTimeout(nudge);
        clearTimeout(deadline);
        watchers.delete(onReport);
        if (ending.outcome === "unknown") isInDoubt = true;
        else settle();
        resolve(ending);
      }

      async function write(): Promise<void> {
        await driver.write({ ...move, begin });
        // A device that was there already may see no reason to speak.
        if (unfinished.has(giveUp) && isReached(last)) refresh();
      }

      watchers.add(onReport);
      unfinished.add(giveUp);
      write().catch((error) => {
        if (error instanceof NotMoved || !before) end({ outcome: "failed", reason: messageOf(error) });
        else fault = ` (${messageOf(error)})`;
      });
    });
  }

  return {
    id,
    canTime: (seconds) => driver.canTime?.(seconds) ?? false,
    state: () => last.state,
    obstacle: () => (last.state === "offline" ? whyOffline() : undefined),
    refresh,

    watch(watcher) {
      watchers.add(watcher);
      return () => void watchers.delete(watcher);
    },

    async perform(order) {
      const verb = verbsOf(config).get(order.verb);
      if (!verb || !canPerform(config, order.verb))
        return { outcome: "failed", reason: `this adapter's ${id} has no verb ${order.verb}` };
      if (stopped) return { outcome: "failed", reason: "the adapter is stopping" };
      if (last.state === "offline") return { outcome: "failed", reason: whyOffline() };
      return drive(order, targetOf(verb, order.args));
    },

    async stop() {
      stopped = true;
      for (const giveUp of [...unfinished]) giveUp("the adapter stopped before the device reported");
      watchers.clear();
      await driver.stop?.();
    },
  };
}

function describe(target: TargetState): string {
  const fields = [...target].map(([field, [value]]) => (field === "state" ? `${value}` : `${field} ${value}`));
  return formatList(fields, "and");
}
