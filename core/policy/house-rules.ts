// House-wide rules: the config's `rules`. They are folded into each action's policy when that policy is compiled.
import { z } from "zod";
import { Action, Id } from "../protocol/names.ts";
import { Approval } from "./approval.ts";
import { expandAction, type Groups } from "./groups.ts";
import { Condition } from "./predicate.ts";

/** A rule of the config that applies to some actions, whichever Skill has their policies. It can only narrow. */
export const HouseRule = z
  .strictObject({
    id: Id,
    actions: z.array(Action).min(1).max(100),
    approval: Approval.optional(),
    deny: z.array(Condition).max(200).default([]),
  })
  .refine(({ approval, deny }) => approval !== undefined || deny.length > 0, "needs approval, deny or both");

export type HouseRule = z.infer<typeof HouseRule>;

/** The parts of a config that take part in every policy. */
export interface House {
  groups: Groups;
  rules: readonly HouseRule[];
}

/** Lists the actions on single devices that a rule covers. */
export function actionsCoveredBy({ actions }: HouseRule, groups: Groups): string[] {
  return [...new Set(actions.flatMap((action) => expandAction(action, groups)))];
}

/** Lists the rules that cover an action on one device. */
export function rulesFor({ rules, groups }: House, action: string): HouseRule[] {
  return rules.filter((rule) => actionsCoveredBy(rule, groups).includes(action));
}
