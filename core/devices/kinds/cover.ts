// A blind, a curtain, a gate or a garage door. Its position runs from 0, which is closed, to 100, which is fully open.

import { Duration } from "../../config/duration.ts";
import { defineKind, reaching, type Verb } from "../kind.ts";

/** A motor seldom stops exactly where it was told to, so this many points of difference still count as arriving. */
export const POSITION_TOLERANCE = 2;

const VERBS = new Map<string, Verb>([
  ["open", { ...reaching("open"), aimsAt: { position: 100 } }],
  ["close", { ...reaching("closed"), aimsAt: { position: 0 } }],
  ["stop", { until: {}, args: new Map(), interrupts: true }],
  ["set", { until: {}, args: new Map([["position", { type: "number", min: 0, max: 100 }]]) }],
]);

export const cover = defineKind({
  noun: "cover",

  config: { confirm_within: Duration.prefault("90s") },

  verbs: () => VERBS,

  // A cover that is partly open, or on its way, is `open`.
  states: { initial: "closed", failures: ["jammed"] },

  tolerances: () => ({ position: POSITION_TOLERANCE }),

  isOftenMovedByHand: true,

  // Neither direction is always safe: a door that closes by itself can trap someone.
  safetyMove: "none",
});
