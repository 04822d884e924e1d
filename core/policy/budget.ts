// The keys that limit how much an action is used: `budget` and `max_change`.
import { z } from "zod";

const Window = z.number().positive();

/** A limit on how often an action runs in a sliding window, or on the sum of one of its arguments. */
export const Budget = z.union([
  z.strictObject({ count: z.int().min(1), per_sec: Window }),
  z.strictObject({ sum: z.string(), max: z.number().positive(), per_sec: Window }),
]);

export type Budget = z.infer<typeof Budget>;

/** A limit on how far one argument moves in a sliding window. */
export const MaxChange = z.strictObject({ arg: z.string(), by: z.number().positive(), per_sec: Window });

export type MaxChange = z.infer<typeof MaxChange>;
