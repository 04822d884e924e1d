// Where each kind of envelope may go, and what it does to its task.
// Routing only reads. `send` records its decision, and a dry run does not act on it.
import { suspensionFailures } from "../../authorization/suspension.ts";
import { type Config, canSendMessages, messagingPrincipals } from "../../config/resolve.ts";
import type { EnvelopeOf, RoutedEnvelope } from "../../protocol/envelope.ts";
import { deadlineFailures } from "../deadline.ts";
import { routeAgentTask } from "./agent-task.ts";
import { allowedRecipients } from "./allowed-recipients.ts";
import { devicePayloadOf, routeDeviceCommand } from "./device-command.ts";
import { blocked, type RoutingContext, type SendDecision } from "./send-decision.ts";
import { routeCancel, routeUpdate } from "./task-update.ts";

export { decisionOf, type SendDecision } from "./send-decision.ts";

/** Throws if `route` would throw, so that a malformed envelope cannot spoil a shared transaction. */
export function checkForm(envelope: RoutedEnvelope, config: Config): void {
  if (envelope.type === "command" && isForDevice(envelope, config)) devicePayloadOf(envelope);
}

/** Decides an envelope: its recipients, its task, and every check that it fails. */
export function route(envelope: RoutedEnvelope, context: RoutingContext): SendDecision {
  const { id, role } = context.caller;
  if (!canSendMessages(role))
    return blocked("role", `${id} has the role ${role}; only owners and agents send a ${envelope.type}`);

  const routed = routeByType(envelope, context);
  const hops = routed.stamps?.hop_count ?? 0;
  const contractFailuresFor = (recipient: string) =>
    context.world.contractFailures({ type: envelope.type, payload: envelope.payload, sender: id, recipient, hops });
  const late = envelope.type === "command" ? deadlineFailures(envelope.deadline, context.world.now) : [];
  if (envelope.type !== "broadcast")
    return { ...routed, failed: [...late, ...routed.failed, ...contractFailuresFor(envelope.recipient_id)] };
  // A contract takes one recipient off a broadcast. The others still get it.
  const recipients = routed.recipients.filter((recipient) => contractFailuresFor(recipient).length === 0);
  return recipients.length > 0
    ? { ...routed, recipients }
    : { recipients, failed: [...routed.failed, ...routed.recipients.flatMap(contractFailuresFor)] };
}

function routeByType(envelope: RoutedEnvelope, context: RoutingContext): SendDecision {
  const { id } = context.caller;
  switch (envelope.type) {
    case "command":
      return isForDevice(envelope, context.config)
        ? routeDeviceCommand(envelope, context)
        : routeAgentTask(envelope, context);
    case "delegation":
      return routeAgentTask(envelope, context);
    case "result":
    case "task.progress":
      return routeUpdate(envelope, context);
    case "cancel":
      return routeCancel(envelope, context);
    case "broadcast": {
      const recipients = allowedRecipients(context);
      // The other agents are not suspended, so a broadcast would be a way to ask them.
      const failed = suspensionFailures({ sender: id, origin: id }, context.world);
      return recipients.length > 0 ? { failed, recipients } : blocked("may_message", `${id} may message nobody`);
    }
  }
}

/** A command that has an action and an unknown recipient is taken for a misspelt device, so that its error lists the devices. */
function isForDevice({ recipient_id, payload }: EnvelopeOf<"command">, config: Config): boolean {
  return (
    config.devices.has(recipient_id) || (!messagingPrincipals(config).includes(recipient_id) && "action" in payload)
  );
}
