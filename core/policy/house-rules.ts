import { z } from "zod";
import { Action, Id } from "../protocol/names.ts";
import { Approval } from "./approval.ts";
import { Condition } from "./predicate.ts";

/** A rule of the config that applies to some actions, whichever Skill has their policies. It can only narrow. */
export const HouseRule = z.strictObject({
  id: Id,
  actions: z.array(Action).min(1).max(100),
  approval: Approval.optional(),
  deny: z.array(Condition).max(200).default([]),
});

export type HouseRule = z.infer<typeof HouseRule>;
