// An opener is a door that is made of a relay, which presses its button, and a contact, which says that it is closed.

import { unknownNameMessage } from "../base/text.ts";
import type { Issue } from "../input/issues.ts";
import type { DeviceConfig, DeviceOn } from "./devices.ts";
import type { AdapterConfig } from "./schema.ts";

export type OpenerConfig = DeviceOn<"opener">;

/** Lists the openers among some devices, each with its id. */
export function openersAmong(devices: ReadonlyMap<string, DeviceConfig>): [string, OpenerConfig][] {
  return [...devices].flatMap(([id, device]) => (device.driver === "opener" ? [[id, device]] : []));
}

/** Checks that each opener names a relay of its own adapter. Paths start at the adapter's section. */
export function* checkOpeners({ devices }: AdapterConfig): Generator<Issue> {
  const relays = [...devices].filter(([, { kind }]) => kind === "relay").map(([id]) => id);
  for (const [id, { relay }] of openersAmong(devices)) {
    if (relays.includes(relay)) continue;
    const kind = devices.get(relay)?.kind;
    const fault = kind ? `${relay} has the kind ${kind}` : unknownNameMessage("relay", relay, relays);
    const stop = fault.endsWith("?") ? "" : ".";
    const rule = `An opener needs a device of the kind relay, on the same adapter as ${id}`;
    yield { path: ["devices", id, "relay"], message: `${fault}${stop} ${rule}` };
  }
}
