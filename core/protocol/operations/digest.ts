// The operation that sums up a period for a resident.
import { z } from "zod";
import { operation } from "./declare.ts";
import { GivenTime } from "./time.ts";

const DigestItem = z.object({
  /** An alert's cause, the way in which a command ended, or the like. `more` stands for the items that were left out. */
  kind: z.string(),
  agent: z.string().optional(),
  device: z.string().optional(),
  /** How many times it happened or, for `more`, how many items were left out. */
  count: z.number(),
  /** An item about the present state of the home has no times. */
  first_at: z.number().optional(),
  last_at: z.number().optional(),
  /** One or two sentences, which never hold an agent's own words. */
  text: z.string(),
  /** The count and the times, in words. */
  when: z.string().optional(),
});

const Digest = z.object({
  since: z.number(),
  until: z.number(),
  timezone: z.string(),
  /** The period, in words. */
  period: z.string(),
  attention: z.array(DigestItem),
  agents: z.array(
    z.object({
      id: z.string(),
      /** How many of the agent's commands and tool calls ended in each way. */
      commands: z.record(z.string(), z.number()),
      tool_calls: z.record(z.string(), z.number()),
      /** Those counts, in words. */
      summary: z.string(),
      did: z.array(DigestItem),
    }),
  ),
  stopped: z.array(DigestItem),
});

export type DigestItem = z.infer<typeof DigestItem>;
export type Digest = z.infer<typeof Digest>;

export const digestOperations = {
  digest: operation({
    summary:
      "Sum up what needs attention, what each agent did and what was stopped. The period is the 24 hours before `until`, unless `since` is given. Each may be `today`, `yesterday`, or how long ago, such as `7d`.",
    roles: ["owner", "viewer"],
    extraTimeout: 600,
    input: z.strictObject({ since: GivenTime.optional(), until: GivenTime.optional() }),
    output: Digest,
  }),
};
