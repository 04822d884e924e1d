// Where each kind of envelope may go, and what it does to its task.
// A route only reads: `send` commits it, and a dry run throws it away.
import { type Config, canSendMessages, messagingPrincipals } from "../../config/resolve.ts";
import type { EnvelopeOf, RoutedEnvelope } from "../../protocol/envelope.ts";
import { deadlineFailures } from "../deadline.ts";
import { routeAgentTask } from "./agent-task.ts";
import { allowedRecipients } from "./allowed-recipients.ts";
import { devicePayloadOf, routeDeviceCommand } from "./device-command.ts";
import { blocked, type RoutingContext, type SendDecision } from "./send-decision.ts";
import { routeCancel, routeUpdate } from "./task-update.ts";

export { decisionOf, type SendDecision } from "./send-decision.ts";

/** Throws for what `route` would, so that a malformed envelope is turned away before it can join a batch. */
export function checkForm(envelope: RoutedEnvelope, config: Config): void {
  if (envelope.type === "command" && isForDevice(envelope, config)) devicePayloadOf(envelope);
}

export function route(envelope: RoutedEnvelope, situation: RoutingContext): SendDecision {
  const { id, role } = situation.caller;
  if (!canSendMessages(role))
    return blocked("role", `${id} has the role ${role}; only owners and agents send a ${envelope.type}`);

  const found = routeByType(envelope, situation);
  const hops = found.stamps?.hop_count ?? 0;
  const breaches = (recipient: string) =>
    situation.world.contractFailures({ type: envelope.type, payload: envelope.payload, sender: id, recipient, hops });
  const late = envelope.type === "command" ? deadlineFailures(envelope.deadline, situation.world.now) : [];
  if (envelope.type !== "broadcast")
    return { ...found, failed: [...late, ...found.failed, ...breaches(envelope.recipient_id)] };
  // A broadcast is for everyone who may hear it, so a contract takes a recipient off the list and blocks no others.
  const recipients = found.recipients.filter((recipient) => breaches(recipient).length === 0);
  return recipients.length > 0
    ? { ...found, recipients }
    : { recipients, failed: [...found.failed, ...found.recipients.flatMap(breaches)] };
}

function routeByType(envelope: RoutedEnvelope, situation: RoutingContext): SendDecision {
  const { id } = situation.caller;
  switch (envelope.type) {
    case "command":
      return isForDevice(envelope, situation.config)
        ? routeDeviceCommand(envelope, situation)
        : routeAgentTask(envelope, situation);
    case "delegation":
      return routeAgentTask(envelope, situation);
    case "result":
    case "task.progress":
      return routeUpdate(envelope, situation);
    case "cancel":
      return routeCancel(envelope, situation);
    case "broadcast": {
      const recipients = allowedRecipients(situation);
      return recipients.length > 0 ? { failed: [], recipients } : blocked("may_message", `${id} may message nobody`);
    }
  }
}

/** An action for a recipient that does not exist is a misspelt device, and is explained as one. */
function isForDevice({ recipient_id, payload }: EnvelopeOf<"command">, config: Config): boolean {
  return (
    config.devices.has(recipient_id) || (!messagingPrincipals(config).includes(recipient_id) && "action" in payload)
  );
}
