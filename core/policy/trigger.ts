import { z } from "zod";
import { TimeOfDay } from "../base/calendar.ts";
import { isObject } from "../base/json.ts";
import { formatList, unknownNameMessage } from "../base/text.ts";
import { AnyJson, oneOrMore } from "../input/validate.ts";
import { Action } from "../protocol/names.ts";
import { Outcome } from "../tasks/task.ts";

/** The key that marks each kind of trigger. */
const KINDS = ["fact", "action", "after_sec", "at"];

/** Words the error for a trigger that is of no kind. A trigger of some kind gets that kind's own errors. */
function unknownKindMessage({ input }: { input?: unknown }): string | undefined {
  if (!isObject(input) || KINDS.some((kind) => kind in input)) return undefined;
  const stray = Object.keys(input).find((key) => key !== "value" && key !== "outcome");
  return stray ? `has an ${unknownNameMessage("key", stray, KINDS)}` : `needs ${formatList(KINDS, "or")}`;
}

/** What sets off a Skill's transition. */
export const Trigger = z.union(
  [
    z.strictObject({ fact: z.string().max(128), value: AnyJson.optional() }),
    z.strictObject({ action: Action, outcome: oneOrMore(Outcome) }),
    z.strictObject({ after_sec: z.number().min(1) }),
    z.strictObject({ at: TimeOfDay }),
  ],
  { error: unknownKindMessage },
);

export type Trigger = z.infer<typeof Trigger>;
