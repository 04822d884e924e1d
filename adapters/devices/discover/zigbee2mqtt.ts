import { z } from "zod";
import { parseJson } from "../../../core/input/json-text.ts";
import { parseAs, validate } from "../../../core/input/validate.ts";
import type { Discovered } from "./index.ts";

const Feature = z.object({ type: z.string(), name: z.string().optional(), property: z.string().optional() });
const Exposed = Feature.extend({ features: z.array(Feature).default([]) });
const Paired = z.object({
  friendly_name: z.string(),
  disabled: z.literal(false).optional(),
  definition: z.object({ exposes: z.array(Exposed) }),
});

/** The properties that a policy is likely to read. Batteries, voltages and settings are left out. */
const FACT_TYPES = new Map<string | undefined, Discovered["factType"]>([
  ...["occupancy", "presence", "contact", "action", "smoke", "water_leak"].map((name) => [name, "boolean"] as const),
  ["temperature", "number"],
]);

function fromExposed(name: string, { type, name: feature, property, features }: z.infer<typeof Exposed>): Discovered[] {
  const where = { driver: "zigbee2mqtt", name };
  if (type === "lock" && features.some(({ property }) => property === "lock_state")) {
    return [{ label: name, settings: { kind: "lock", ...where } }];
  }
  const switched = ["switch", "light"].includes(type) && features.find(({ name }) => name === "state")?.property;
  if (switched === "state") return [{ label: name, settings: { kind: "relay", ...where } }];
  if (switched) return [{ label: `${name} ${switched}`, settings: { kind: "relay", ...where, property: switched } }];

  const factType = FACT_TYPES.get(feature);
  return factType && property ? [{ label: `${name} ${property}`, settings: { ...where, property }, factType }] : [];
}

/**
 * Picks out the devices and sensors in `bridge/devices`. It skips the coordinator and unsupported devices, which have
 * no definition.
 */
export function discoverInZigbee(listing: string): Discovered[] {
  return parseAs(z.array(z.unknown()), parseJson(listing, "bridge/devices"), "bridge/devices")
    .map((device) => validate(Paired, device))
    .flatMap((parsed) => ("data" in parsed ? parsed.data : []))
    .flatMap(({ friendly_name, definition }) => definition.exposes.flatMap((one) => fromExposed(friendly_name, one)));
}
