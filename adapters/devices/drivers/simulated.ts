import { appendFileSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf } from "../../../core/base/errors.ts";
import type { JsonObject } from "../../../core/base/json.ts";
import type { DeviceOn } from "../../../core/config/devices.ts";
import { targetOf } from "../../../core/devices/verbs.ts";
import { type Driver, NotMoved, type OnReport } from "../driver.ts";
import { meaningOf } from "./payload.ts";

const REACHES = { lock: "locked", unlock: "unlocked", unlatch: "unlatched", on: "on", off: "off" };

/** A device that exists only in memory. With `log`, it keeps its own account of every write that it receives. */
export function simulatedDevice(id: string, config: DeviceOn<"simulated">, dir: string, tell: OnReport): Driver {
  const { kind, fault, moves_in = 0, log } = config;
  const motions = new Set<NodeJS.Timeout>();
  let state = { lock: "locked", relay: "off", generic: "idle" }[kind];
  let attributes: JsonObject = {};

  function arrive(verb: string, args: JsonObject): void {
    const own = config.kind === "generic" ? config.verbs.get(verb) : undefined;
    const reached =
      own && Object.fromEntries([...targetOf(own, args)].map(([field, [value = null]]) => [field, value]));
    attributes = { ...attributes, ...reached };
    state = reached ? String(reached.state ?? state) : meaningOf(REACHES, verb);
  }

  /** The log misses no movement, so a write that it cannot take moves nothing. */
  function note(file: string, entry: object): void {
    try {
      appendFileSync(resolve(dir, file), `${JSON.stringify(entry)}\n`);
    } catch (cause) {
      throw new NotMoved(`${id} cannot write its log: ${messageOf(cause)}`, { cause });
    }
  }

  const speak = () => {
    if (fault !== "silent") tell({ state, attributes, live: true });
  };

  tell({ state: fault === "offline" ? "offline" : state, live: false });

  return {
    write({ verb, args, offAfter, begin }) {
      const entry = { at: Date.now() / 1000, action: `${verb}(${id})`, args, off_after: offAfter };
      begin();
      if (log) note(log, entry);
      const motion = setTimeout(() => {
        motions.delete(motion);
        if (fault !== "jam") arrive(verb, args);
        else if (kind === "lock") state = "jammed";
        speak();
      }, moves_in * 1000);
      motions.add(motion);
    },

    refresh() {
      if (motions.size === 0) speak();
    },

    stop() {
      for (const motion of motions) clearTimeout(motion);
    },
  };
}
