// Any other device, such as a siren or a fan. Its config declares each verb: what to send, and what confirms it.

import { Duration } from "../../config/duration.ts";
import { AnyVerbs } from "../../config/generic-verbs.ts";
import { defineKind } from "../kind.ts";

export const generic = defineKind({
  noun: "generic device",

  // Each real driver narrows `verbs` to the keys that it understands.
  config: { confirm_within: Duration.prefault("30s"), verbs: AnyVerbs },

  verbs: (config) => config.verbs,

  // The device may be a lock, which can report that it is jammed.
  states: { initial: "idle", failures: ["jammed"], isOpenEnded: true },

  // Nothing tells us which of the configured verbs is the safe one.
  safetyMove: "none",
});
