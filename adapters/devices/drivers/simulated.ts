import { appendFileSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf } from "../../../core/base/errors.ts";
import type { JsonObject } from "../../../core/base/json.ts";
import type { DeviceOn } from "../../../core/config/devices.ts";
import { kindOf } from "../../../core/devices/kinds/index.ts";
import { positionsOf, targetOf, verbsOf } from "../../../core/devices/verbs.ts";
import { type Driver, NotMoved, type OnReport } from "../driver.ts";

/** Simulates a device of any kind, in memory. With `log`, it appends every write that it receives to that file. */
export function simulatedDevice(id: string, config: DeviceOn<"simulated">, dir: string, onReport: OnReport): Driver {
  const { fault, moves_in = 0, log } = config;
  const { initial, failures } = kindOf(config).states;
  const jammedState = positionsOf(config).find((position) => failures?.includes(position));
  const motions = new Set<NodeJS.Timeout>();
  let state = initial;
  let attributes: JsonObject = {};

  /** Takes on the first state and attributes that would confirm the verb. */
  function arrive(name: string, args: JsonObject): void {
    const verb = verbsOf(config).get(name);
    const target = verb ? [...targetOf(verb, args)] : [];
    attributes = { ...attributes, ...Object.fromEntries(target.map(([field, [value = null]]) => [field, value])) };
    state = String(attributes.state ?? state);
  }

  /** The log must miss no movement, so a write that cannot be logged moves nothing. */
  function appendToLog(file: string, entry: object): void {
    try {
      appendFileSync(resolve(dir, file), `${JSON.stringify(entry)}\n`);
    } catch (cause) {
      throw new NotMoved(`${id} cannot write its log: ${messageOf(cause)}`, { cause });
    }
  }

  const reportState = () => {
    if (fault !== "silent") onReport({ state, attributes, live: true });
  };

  onReport({ state: fault === "offline" ? "offline" : state, live: false });

  return {
    write({ verb, args, offAfter, begin }) {
      const entry = { at: Date.now() / 1000, action: `${verb}(${id})`, args, off_after: offAfter };
      begin();
      if (log) appendToLog(log, entry);
      const motion = setTimeout(() => {
        motions.delete(motion);
        if (fault !== "jam") arrive(verb, args);
        else state = jammedState ?? state;
        reportState();
      }, moves_in * 1000);
      motions.add(motion);
    },

    refresh() {
      if (motions.size === 0) reportState();
    },

    stop() {
      for (const motion of motions) clearTimeout(motion);
    },
  };
}
