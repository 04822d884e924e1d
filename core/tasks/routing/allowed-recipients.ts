import { unknown } from "../../base/text.ts";
import { correspondents } from "../../config/resolve.ts";
import type { Failure } from "../task.ts";
import type { Situation } from "./send-decision.ts";

/** Everyone whom the caller may message. */
export function audienceOf({ caller, config }: Situation): string[] {
  const allowed =
    caller.role === "owner" ? correspondents(config) : (config.principals.get(caller.id)?.may_message ?? []);
  return [...new Set(allowed)].filter((id) => id !== caller.id);
}

export function reachFailures(recipient: string, situation: Situation): Failure[] {
  const { caller, config } = situation;
  const audience = audienceOf(situation);
  if (audience.includes(recipient)) return [];
  if (config.devices.has(recipient))
    return [{ id: "recipient", reason: `${recipient} is a device, and takes only commands` }];
  if (recipient === caller.id) return [{ id: "recipient", reason: `${caller.id} cannot message itself` }];
  if (!correspondents(config).includes(recipient))
    return [{ id: "recipient", reason: unknown("recipient", recipient, audience) }];
  return [
    { id: "may_message", reason: `${caller.id} may not message ${recipient}; an owner can add it to may_message` },
  ];
}
