// A switch that is on or off. Its adapter switches it off at the end of a pulse, after `max_on`, and for `off_when`.

import { z } from "zod";
import { MINUTE, type Seconds } from "../../base/time.ts";
import { Duration } from "../../config/duration.ts";
import { Scalar } from "../../config/scalar.ts";
import { defineKind, reaching, type Verb } from "../kind.ts";

const DEFAULT_PULSE: Seconds = 1;

const OffWhen = z.strictObject(
  { fact: z.string(), value: Scalar },
  { error: ({ code }) => (code === "invalid_type" ? "must be like { fact: leak, value: true }" : undefined) },
);

export type OffWhen = z.infer<typeof OffWhen>;

export const relay = defineKind({
  noun: "relay",

  config: {
    confirm_within: Duration.prefault("5s"),
    max_on: Duration.optional(),
    pulse_for: Duration.optional(),
    /** While this fact has this value, the relay is switched off and kept off. */
    off_when: OffWhen.optional(),
  },

  verbs({ max_on, pulse_for }) {
    const max = max_on ?? Math.max(MINUTE, pulse_for ?? 0);
    const args: Verb["args"] = new Map([["seconds", { type: "number", min: 0.1, max, optional: true }]]);
    return new Map([
      ["on", reaching("on")],
      ["off", reaching("off")],
      ["pulse", { ...reaching("on"), args }],
    ]);
  },

  states: { initial: "off" },

  safetyMove: ({ max_on, pulse_for }) => ({
    name: "switch_off",
    verb: "off",
    state: "off",
    timedBy: "adapter",
    maxOn: max_on,
    restsOff: (max_on ?? pulse_for) !== undefined,
    limitAfter(verb, args) {
      if (verb === "pulse") return Number(args.seconds ?? pulse_for ?? Math.min(DEFAULT_PULSE, max_on ?? Infinity));
      return verb === "on" ? max_on : undefined;
    },
  }),

  check: ({ pulse_for = 0, max_on = Infinity }) =>
    pulse_for > max_on ? [{ path: ["pulse_for"], message: "pulse_for is longer than max_on" }] : [],
});
