// A light, which may be dimmable. Its brightness is in percent, whatever scale its driver uses.

import { Duration } from "../../config/duration.ts";
import { defineKind, reaching, type Verb } from "../kind.ts";

// The least brightness is 1. At 0 many lights go off, so `on` would get around the policy for `off`.
const Brightness = { type: "number", min: 1, max: 100, optional: true } as const;

const VERBS = new Map<string, Verb>([
  ["on", { ...reaching("on"), args: new Map([["brightness", Brightness]]) }],
  ["off", reaching("off")],
]);

export const light = defineKind({
  noun: "light",

  config: { confirm_within: Duration.prefault("10s") },

  verbs: () => VERBS,

  states: { initial: "off" },

  tolerances: () => ({ brightness: 2 }),

  isOftenMovedByHand: true,

  // Darkness is no safer than light. A lamp that must not stay on, such as a heat lamp, is a relay with `max_on`.
  safetyMove: "none",
});
