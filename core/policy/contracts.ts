// What a Skill's agents may say to each other. A contract only narrows: `may_message` must allow the message too.
import { z } from "zod";
import { argumentFault } from "../devices/verbs.ts";
import { oneOrMore } from "../input/validate.ts";
import { typeDefinitionError, valueTypeKeys } from "../input/value-type.ts";
import type { RoutedEnvelope } from "../protocol/envelope.ts";
import { Id } from "../protocol/names.ts";
import type { Failure } from "../tasks/task.ts";

const Field = z
  .strictObject({ ...valueTypeKeys, optional: z.boolean().optional(), max_length: z.int().min(1).optional() })
  .superRefine((type, context) => {
    const message = typeDefinitionError(type);
    if (message) context.addIssue({ code: "custom", message });
  });

export const Contract = z.strictObject({
  from: oneOrMore(Id),
  to: oneOrMore(Id),
  types: oneOrMore(z.enum(["command", "delegation", "result", "task.progress", "cancel", "broadcast"])),
  /** Every key that the payload may have. If this is left out, any payload will do. */
  payload: z.record(z.string(), Field).optional(),
  max_hops: z.int().min(0).optional(),
});

export type Contract = z.infer<typeof Contract>;

/** A message from one agent to another, as a contract sees it. */
export interface Exchange {
  sender: string;
  recipient: string;
  type: RoutedEnvelope["type"];
  payload: RoutedEnvelope["payload"];
  hops: number;
}

/** Every agent that these contracts name. */
export const partiesTo = (contracts: Contract[]) => new Set(contracts.flatMap(({ from, to }) => [...from, ...to]));

/**
 * Checks a message against a Skill's contracts. If the contracts name both of its agents, the message must fit one
 * contract.
 */
export function contractFailures(skill: string, contracts: Contract[], exchange: Exchange): Failure[] {
  const { sender, recipient, type } = exchange;
  const parties = partiesTo(contracts);
  if (!parties.has(sender) || !parties.has(recipient)) return [];

  const breaches = contracts
    .filter(({ from, to, types }) => from.includes(sender) && to.includes(recipient) && types.includes(type))
    .map((contract) => breachOf(contract, exchange));
  if (breaches.includes(undefined)) return [];
  const [breach = `${sender} may not send ${recipient} a ${type}`] = breaches;
  return [{ id: "contract", reason: `under the Skill ${skill}, ${breach}` }];
}

function breachOf({ payload: fields, max_hops = Infinity }: Contract, { payload, hops }: Exchange): string | undefined {
  if (hops > max_hops) return `this would be hop ${hops} of the chain; the limit is ${max_hops}`;
  // `requester_id` only tells the gateway which task is meant, so no contract has to list it.
  const { requester_id: _, ...given } = payload;
  const fault = fields && argumentFault({ args: new Map(Object.entries(fields)) }, JSON.parse(JSON.stringify(given)));
  const long = Object.entries(fields ?? {}).find(
    ([key, { max_length = Infinity }]) => String(given[key] ?? "").length > max_length,
  );
  const why = fault ?? (long && `${long[0]} must be at most ${long[1].max_length} characters`);
  return why && `the payload does not fit: ${why}`;
}
