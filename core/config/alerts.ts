// The config's `alerts`: the owner's own alerts, and the priorities that the owner gives to Skillguard's.
import { z } from "zod";
import { ALERT_PRIORITIES } from "../audit/alert.ts";
import { Action, Id } from "../protocol/names.ts";
import { Duration } from "./duration.ts";
import { Scalar } from "./scalar.ts";

/** A `when` is about a fact, an action or Skillguard's own alerts. `checkAlerts` sees that it has the keys of only one. */
const When = z.strictObject(
  {
    fact: z.string().optional(),
    value: Scalar.optional(),
    below: z.number().optional(),
    above: z.number().optional(),

    action: Action.optional(),
    by: z.string().optional(),

    cause: z.string().optional(),
    subject: z.string().optional(),
    /** For the cause `burst`: how many blocks make a burst, and within what time. */
    count: z.int().min(2).max(1000).optional(),
    within: Duration.optional(),
  },
  { error: ({ code }) => (code === "invalid_type" ? "must be like { fact: smoke, value: true }" : undefined) },
);

export const AlertRule = z.strictObject({ id: Id, when: When, priority: z.enum(ALERT_PRIORITIES).optional() });

export type AlertRule = z.infer<typeof AlertRule>;
