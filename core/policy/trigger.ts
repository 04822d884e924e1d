import { z } from "zod";
import { AnyJson, oneOrMore } from "../input/validate.ts";
import { Action } from "../protocol/names.ts";
import { Outcome } from "../tasks/task.ts";

/** What sets off a Skill's transition. */
export const Trigger = z.union([
  z.strictObject({ fact: z.string().max(128), value: AnyJson.optional() }),
  z.strictObject({ action: Action, outcome: oneOrMore(Outcome) }),
  z.strictObject({ after_sec: z.number().min(1) }),
]);

export type Trigger = z.infer<typeof Trigger>;
