// A thermostat or a radiator valve. Its arguments, its limits and its reports are all in the device's `unit`.

import { z } from "zod";
import { Duration } from "../../config/duration.ts";
import { defineKind, type Verb } from "../kind.ts";
import type { TemperatureUnit } from "../temperature.ts";

/** Each tolerance allows for rounding to half a degree Celsius, or to a whole degree Fahrenheit. */
const SCALES = {
  "°C": { min: 5, max: 35, tolerance: 0.3 },
  "°F": { min: 41, max: 95, tolerance: 0.5 },
};

const Unit = z
  .enum(["°C", "°F", "C", "F"])
  .transform((unit): TemperatureUnit => (unit.endsWith("F") ? "°F" : "°C"))
  .prefault("°C");

function rangeOf({ unit, min, max }: { unit: TemperatureUnit; min?: number; max?: number }) {
  return { min: min ?? SCALES[unit].min, max: max ?? SCALES[unit].max };
}

export const climate = defineKind({
  noun: "thermostat",

  config: {
    // A valve on batteries sleeps, and hears a command only when it next wakes.
    confirm_within: Duration.prefault("60s"),
    unit: Unit,
    min: z.number().optional(),
    max: z.number().optional(),
  },

  verbs(config) {
    const args: Verb["args"] = new Map([["temperature", { type: "number", ...rangeOf(config) }]]);
    return new Map([["set", { until: {}, args }]]);
  },

  states: { initial: "on", others: ["on", "off"] },

  tolerances: ({ unit }) => ({ temperature: SCALES[unit].tolerance }),

  isOftenMovedByHand: true,

  // No one temperature is safe in every season.
  safetyMove: "none",

  check(config) {
    const { min, max } = rangeOf(config);
    if (min <= max) return [];
    const message = `min is ${min} ${config.unit}, which is above the max of ${max}. Correct min, max or unit`;
    return [{ path: [config.min === undefined ? "max" : "min"], message }];
  },
});
