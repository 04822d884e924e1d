// A door lock. With `relock_after`, the gateway locks it again after each unlock, once its door is closed.

import { z } from "zod";
import { Duration } from "../../config/duration.ts";
import { defineKind, reaching } from "../kind.ts";

const VERBS = new Map([
  ["lock", reaching("locked")],
  ["unlock", reaching("unlocked", "unlatched")],
  ["unlatch", reaching("unlatched")],
]);

export const lock = defineKind({
  noun: "lock",

  config: {
    confirm_within: Duration.prefault("15s"),
    relock_after: Duration.optional(),
    /** Which unlocks are followed by a relock. Without it, only those that a command made. */
    relock_on: z.enum(["command", "any"]).optional(),
    /** A boolean fact that a relock waits for. */
    door_closed: z.string().optional(),
  },

  verbs: () => VERBS,

  states: { initial: "locked", failures: ["jammed"], transient: new Map([["unlatched", "unlocked"]]) },

  safetyMove: ({ relock_after, door_closed }) => ({
    name: "relock",
    verb: "lock",
    state: "locked",
    timedBy: "gateway",
    delay: relock_after,
    delayKey: "relock_after",
    waitsForDoor: { key: "door_closed", fact: door_closed },
  }),

  check: ({ relock_on, relock_after }) =>
    relock_on && relock_after === undefined
      ? [{ path: ["relock_on"], inKey: true, message: "relock_on needs relock_after, such as relock_after: 2m" }]
      : [],
});
