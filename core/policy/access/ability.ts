import { z } from "zod";

/** One thing that binds an agent, as a sentence. */
export const Term = z.object({
  kind: z.enum(["guard", "deny", "approval", "limit"]),
  /** The gateway's own words for what it enforces. */
  text: z.string(),
  /** The words of the condition's author. They are a Skill's claim, so they never stand in for `text`. */
  say: z.string().optional(),
  /** The house-wide rule that the term comes from. */
  rule: z.string().optional(),
});

export type Term = z.infer<typeof Term>;

/** Actions that an agent may perform on the same terms. `what` is the actions in words. */
export const Ability = z.object({ actions: z.array(z.string()), what: z.array(z.string()), terms: z.array(Term) });

export type Ability = z.infer<typeof Ability>;
