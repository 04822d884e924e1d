import { z } from "zod";
import { Condition } from "./predicate.ts";

/** When a command waits for owners, and for how many. `required` means always, and for one. */
export const Approval = z.union([
  z.literal("required"),
  z.strictObject({ when: z.array(Condition).min(1).max(20).optional(), count: z.int().min(1).max(20).optional() }),
]);

export type Approval = z.infer<typeof Approval>;
