import { unknownNameMessage } from "../../base/text.ts";
import { messagingPrincipals } from "../../config/resolve.ts";
import type { Failure } from "../task.ts";
import type { RoutingContext } from "./send-decision.ts";

/** Everyone whom the caller may message. */
export function allowedRecipients({ caller, config }: RoutingContext): string[] {
  const allowed =
    caller.role === "owner" ? messagingPrincipals(config) : (config.principals.get(caller.id)?.may_message ?? []);
  return [...new Set(allowed)].filter((id) => id !== caller.id);
}

/** Says why the caller may not message this recipient, if it may not. */
export function recipientFailures(recipient: string, context: RoutingContext): Failure[] {
  const { caller, config } = context;
  const recipients = allowedRecipients(context);
  if (recipients.includes(recipient)) return [];
  if (config.devices.has(recipient))
    return [{ id: "recipient", reason: `${recipient} is a device, and takes only commands` }];
  if (recipient === caller.id) return [{ id: "recipient", reason: `${caller.id} cannot message itself` }];
  if (!messagingPrincipals(config).includes(recipient))
    return [{ id: "recipient", reason: unknownNameMessage("recipient", recipient, recipients) }];
  return [
    { id: "may_message", reason: `${caller.id} may not message ${recipient}; an owner can add it to may_message` },
  ];
}
