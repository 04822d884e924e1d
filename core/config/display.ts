import { z } from "zod";
import type { Display } from "../base/labels.ts";

export type { Display };

export const MAX_LABEL_LENGTH = 100;
export const MAX_UNIT_LENGTH = 20;

const line = (max: number) =>
  z
    .string()
    .trim()
    .min(1)
    .max(max)
    .refine((text) => !/[\p{Cc}\p{Zl}\p{Zp}]/u.test(text), "must be one line, with no control characters")
    .optional();

/** The keys that say how a device or a fact is shown to people. No decision depends on them. */
export const displayKeys = { label: line(MAX_LABEL_LENGTH), room: line(MAX_LABEL_LENGTH), unit: line(MAX_UNIT_LENGTH) };

/**
 * Returns the settings of a device that its adapter acts on, so that a new label does not look like another device.
 * A thermostat's `unit` is one of them, because it changes what a temperature means.
 */
export function withoutDisplay({ label, room, unit, ...settings }: Display & { kind: string }): object {
  return settings.kind === "climate" ? { ...settings, unit } : settings;
}

/** Applies `withoutDisplay` to each device of an adapter's section. */
export function adapterWithoutDisplay<Adapter extends { devices: ReadonlyMap<string, Display & { kind: string }> }>(
  adapter: Adapter,
) {
  return { ...adapter, devices: new Map([...adapter.devices].map(([id, device]) => [id, withoutDisplay(device)])) };
}
