// Decides whether a device's live reports show that a move is complete.

import type { JsonObject } from "../../core/base/json.ts";
import { formatList } from "../../core/base/text.ts";
import type { Seconds } from "../../core/base/time.ts";
import type { DeviceConfig } from "../../core/config/devices.ts";
import { kindOf } from "../../core/devices/kinds/index.ts";
import { aimOf, reachesAim } from "../../core/devices/values.ts";
import { meets, targetOf, type Verb } from "../../core/devices/verbs.ts";
import type { Report } from "./driver.ts";

/** A cover that does not say whether its motor is running has stopped once its position stays the same this long. */
const STANDSTILL: Seconds = 2;

export interface Arrival {
  /** What the device must report, in words: "closed", or "on and brightness 40". */
  awaited: string;
  /** Says whether a report shows the device where the move should take it. */
  isReached(report: Report): boolean;
  /** Takes a live report from after the write, and returns `isReached`. It calls `onArrival` now, later or not at all. */
  hear(report: Report): boolean;
  stop(): void;
}

interface Callbacks {
  /** Asks the device to report its state. */
  refresh(): void;
  onArrival(): void;
}

/** Watches for the end of one move. */
export function watchForArrival(config: DeviceConfig, verb: Verb, args: JsonObject, callbacks: Callbacks): Arrival {
  if (verb.interrupts) return watchForStandstill(config, callbacks);
  const target = targetOf(verb, args);
  const fields = [...target].map(([field, [value]]) => (field === "state" ? `${value}` : `${field} ${value}`));
  const values = Object.entries(aimOf(config, verb, args)).filter(([name]) => Object.hasOwn(args, name));

  const isReached = (report: Report) =>
    !report.isMoving &&
    meets(target, { ...report.attributes, state: report.state }) &&
    reachesAim(config, verb, args, report);

  return {
    awaited: formatList([...fields, ...values.map(([name, value]) => `${name} ${value}`)], "and"),
    isReached,
    hear(report) {
      if (!isReached(report)) return false;
      callbacks.onArrival();
      return true;
    },
    stop() {},
  };
}

/** Watches for a cover to stop, wherever that is. One report of a position does not show that the motor is off. */
function watchForStandstill(config: DeviceConfig, { refresh, onArrival }: Callbacks): Arrival {
  const { failures = [] } = kindOf(config).states;
  const waitMs = Math.min(STANDSTILL, config.confirm_within / 4) * 1000;
  const isReached = ({ isMoving, state }: Report) => !isMoving && !failures.includes(state);
  let waiting: { position: number | undefined; timers: NodeJS.Timeout[] } | undefined;

  function stop(): void {
    waiting?.timers.forEach(clearTimeout);
    waiting = undefined;
  }

  return {
    awaited: "a standstill",
    isReached,
    hear(report) {
      const position = report.values?.position;
      if (!isReached(report) || waiting?.position !== position) stop();
      if (!isReached(report)) return false;
      if (report.isMoving === false) onArrival();
      else waiting ??= { position, timers: [setTimeout(refresh, waitMs / 2), setTimeout(onArrival, waitMs)] };
      return true;
    },
    stop,
  };
}
