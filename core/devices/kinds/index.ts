// The register of device kinds. To add a kind, write one file in this folder and name it in `KINDS`.
// The simulated driver then serves it. A real driver serves the kinds that it lists in core/config/drivers.ts.

import type { z } from "zod";
import type { DeviceKind, SafetyMove } from "../kind.ts";
import { climate } from "./climate.ts";
import { cover } from "./cover.ts";
import { generic } from "./generic.ts";
import { light } from "./light.ts";
import { lock } from "./lock.ts";
import { relay } from "./relay.ts";

/** By the name that a config gives as `kind`. */
export const KINDS = { lock, relay, cover, light, climate, generic };

export type KindName = keyof typeof KINDS;

/** The part of a device's config that its kind declares. */
export type KindConfig<Name extends KindName = KindName> = {
  [Each in Name]: { kind: Each } & z.output<z.ZodObject<(typeof KINDS)[Each]["config"]>>;
}[Name];

/** Returns the declaration of a device's kind. Call its functions only with that same device. */
export const kindOf = (device: KindConfig) => KINDS[device.kind] as DeviceKind<KindConfig>;

/** Returns how a device is made safe, or undefined if its kind has no safety move. */
export function safetyMoveOf(device: KindConfig): SafetyMove | undefined {
  const { safetyMove } = kindOf(device);
  return safetyMove === "none" ? undefined : safetyMove(device);
}
