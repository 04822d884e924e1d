// The keys that limit how much an action is used: `budget` and `max_change`.
import { z } from "zod";
import { DAY } from "../base/time.ts";

const Window = z
  .number()
  .positive()
  .max(366 * DAY);

const Count = z.strictObject({ count: z.int().min(1), per_sec: Window });
const Sum = z.strictObject({ sum: z.string().max(64), max: z.number().positive(), per_sec: Window });

export type Budget = z.infer<typeof Count> | z.infer<typeof Sum>;

/**
 * A limit on how often an action runs in a sliding window, or on the sum of one of its arguments.
 * The keys of both forms are checked together first, so that a misspelt key gets a suggestion.
 */
export const Budget = z
  .strictObject({ ...Count.partial().shape, ...Sum.partial().shape, per_sec: Window })
  .refine(
    (budget): budget is Budget => Count.safeParse(budget).success || Sum.safeParse(budget).success,
    "must be like { count: 3, per_sec: 3600 } or { sum: seconds, max: 1800, per_sec: 86400 }",
  );

/** The most that a budget allows in one window. */
export const limitOf = (budget: Budget) => ("sum" in budget ? budget.max : budget.count);

/** A limit on how far one argument moves in a sliding window. */
export const MaxChange = z.strictObject({ arg: z.string().max(64), by: z.number().positive(), per_sec: Window });

export type MaxChange = z.infer<typeof MaxChange>;

/** The part of a policy that limits how much its action is used. */
export interface Limits {
  action: string;
  budget?: Budget[];
  max_change?: MaxChange;
}

/** Lists the limits that a policy has, by their keys. A block by a limit has the key as its id. */
export const limitsIn = (limits: Limits) => (["budget", "max_change"] as const).filter((key) => limits[key]);
