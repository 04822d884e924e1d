import type { Json } from "../../core/base/json.ts";
import type { DeviceConfig } from "../../core/config/devices.ts";
import { kindOf, safetyMoveOf } from "../../core/devices/kinds/index.ts";
import { positionsOf } from "../../core/devices/verbs.ts";
import type { OnReport } from "./driver.ts";

/** A write that is not confirmed can explain a move for this many times `confirm_within`. */
const LATENESS = 4;

interface MoveWatcher {
  /**
   * Notes a write that may take the device to one of `targets`, or to any state if there are none.
   * `isTimed` means that the device may then make itself safe. Returns a function to call once the write has had its effect.
   */
  expect(targets: Json[] | undefined, isTimed: boolean): () => void;
  onReport: OnReport;
}

/** Calls `onUnexpected` when a device comes to rest in a state that no write of ours accounts for. */
export function watchUnexpectedMoves(
  id: string,
  config: DeviceConfig,
  onUnexpected: (reason: string) => void,
): MoveWatcher {
  const positions = positionsOf(config);
  const { failures = [], transient } = kindOf(config).states;
  const safeState = safetyMoveOf(config)?.state;
  /** The writes that may yet have their effect, each with the states that it may take the device to. */
  const writes = new Set<{ states: Set<Json>; until: number }>();
  let position: string | undefined;
  let isTimerRunning = false;

  return {
    expect(targets, isTimed) {
      const fallbacks = targets?.flatMap((target) => transient?.get(String(target)) ?? []) ?? [];
      const until = performance.now() + LATENESS * config.confirm_within * 1000;
      const write = { states: new Set(targets ? [...targets, ...fallbacks, ...failures] : positions), until };
      for (const old of writes) if (old.until < performance.now()) writes.delete(old);
      writes.add(write);
      isTimerRunning ||= isTimed;
      return () => writes.delete(write);
    },

    onReport({ state }) {
      if (!positions.includes(state)) return;
      const from = position;
      position = state;
      if (from === undefined || from === state) return;
      const isOurs = [...writes].some(({ states, until }) => performance.now() < until && states.delete(state));
      const isFallingBack = transient?.get(from) === state;
      const isTimerEnding = isTimerRunning && state === safeState;
      if (state === safeState) isTimerRunning = false;
      if (!isOurs && !isFallingBack && !isTimerEnding)
        onUnexpected(`${id} went from ${from} to ${state} with no command`);
    },
  };
}
