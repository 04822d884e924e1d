import type { Json } from "../../core/base/json.ts";
import type { DeviceConfig } from "../../core/config/devices.ts";
import { positionsOf } from "../../core/devices/verbs.ts";
import type { Report } from "./driver.ts";

/** A write that is not confirmed can explain a move for this many times `confirm_within`. */
const LATENESS = 4;

/** Notices when a device comes to rest somewhere that no write of ours accounts for. */
export function watchUnexpectedMoves(id: string, config: DeviceConfig, surprise: (reason: string) => void) {
  const positions = positionsOf(config);
  /** For each write that may yet have its effect: where it may take the device. */
  const writes = new Set<{ states: Set<Json>; until: number }>();
  let position: string | undefined;
  let offIsDue = false;

  return {
    /** Returns the way to say that the write has had its effect. One that names no state may end in any. */
    expect(targets: Json[] | undefined, isTimed: boolean): () => void {
      const onTheWay = targets?.includes("unlatched") ? ["unlocked", "jammed"] : ["jammed"];
      const until = performance.now() + LATENESS * config.confirm_within * 1000;
      const write = { states: new Set(targets ? [...targets, ...onTheWay] : positions), until };
      for (const old of writes) if (old.until < performance.now()) writes.delete(old);
      writes.add(write);
      offIsDue ||= isTimed;
      return () => writes.delete(write);
    },

    see({ state }: Report): void {
      if (!positions.includes(state)) return;
      const from = position;
      position = state;
      if (from === undefined || from === state) return;
      const isOurs = [...writes].some(({ states, until }) => performance.now() < until && states.delete(state));
      const isLatchReturning = from === "unlatched" && state === "unlocked";
      const isTimerEnding = offIsDue && state === "off";
      if (state === "off") offIsDue = false;
      if (!isOurs && !isLatchReturning && !isTimerEnding)
        surprise(`${id} went from ${from} to ${state} with no command`);
    },
  };
}
