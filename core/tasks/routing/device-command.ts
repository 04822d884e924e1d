import { type Decision, decide } from "../../authorization/decide.ts";
import { unknownNameMessage } from "../../base/text.ts";
import type { Config } from "../../config/resolve.ts";
import { argumentFault, canPerform, findVerb, makesSafe } from "../../devices/verbs.ts";
import { parseAs } from "../../input/validate.ts";
import { stepsFor } from "../../policy/compile.ts";
import { splitAction } from "../../protocol/constants.ts";
import { DevicePayload, type EnvelopeOf, type RoutedEnvelope } from "../../protocol/envelope.ts";
import { type Command, type DeviceTask, type Failure, MAX_HOLDS, type Step } from "../task.ts";
import { delegationChainOf, holderOfId, idTaken, newTask } from "./delegation-chain.ts";
import type { RoutingContext, SendDecision } from "./send-decision.ts";

export const devicePayloadOf = ({ payload }: EnvelopeOf<"command">) =>
  parseAs(DevicePayload, payload, "the payload of a device command");

export function routeDeviceCommand(
  envelope: EnvelopeOf<"command">,
  situation: RoutingContext,
): SendDecision & { task: DeviceTask; steps: Step[] } {
  const { caller, config, world } = situation;
  const { origin, hops, failed: orphaned } = delegationChainOf(envelope, situation);
  const payload = devicePayloadOf(envelope);
  const malformed = formFailure(envelope.recipient_id, payload, config);
  // Arguments that the verb does not take can be of any size, so they stay out of the record.
  const { action, args, lease_id } = payload;
  const command: Command = { sender: caller.id, origin, action, args: malformed ? {} : args, lease_id };
  const { failed, evidence }: Decision = malformed ? { failed: [malformed] } : decide(command, world);

  const policy = world.policyFor(command.action);
  const expiry = world.now + (typeof policy === "object" ? policy.expires_after_sec : 0);
  const due_at = Math.min(expiry, envelope.deadline ?? expiry);
  // The claim must rest on the lease that admitted the command, whatever others the sender holds by then.
  const bound = { ...command, lease_id: evidence?.lease_id };
  const urgent = isOwnersMoveToSafety(envelope, situation) || undefined;
  const task: DeviceTask = { kind: "device", command: bound, due_at, urgent, ...newTask(envelope, situation) };
  const holder = holderOfId(envelope, situation);
  const steps = typeof policy === "object" ? stepsFor(policy, caller.id, world.owners) : [];
  const crowded = steps.includes("approval") ? holdFailures(situation) : [];
  return {
    failed: [...(holder ? [idTaken(holder)] : []), ...orphaned, ...failed, ...crowded],
    steps,
    recipients: [envelope.recipient_id],
    task,
    was: holder?.state,
    stamps: { origin_id: origin, hop_count: hops },
    evidence,
  };
}

/** Whether an owner sends this envelope to lock a lock or to switch a relay off. */
export function isOwnersMoveToSafety(
  envelope: RoutedEnvelope,
  { caller, config }: Pick<RoutingContext, "caller" | "config">,
): boolean {
  const device = envelope.type === "command" && caller.role === "owner" && config.devices.get(envelope.recipient_id);
  return Boolean(device && makesSafe(device, splitAction(String(envelope.payload.action)).verb));
}

function holdFailures({ caller, tasks }: RoutingContext): Failure[] {
  const held = tasks.listActive().filter(({ requester, hold }) => hold && requester === caller.id).length;
  return held < MAX_HOLDS
    ? []
    : [{ id: "approval", reason: `${caller.id} has ${held} commands waiting for an owner already` }];
}

function formFailure(
  recipient: string,
  { action, args }: Pick<Command, "action" | "args">,
  config: Config,
): Failure | undefined {
  const device = config.devices.get(recipient);
  if (!device) return { id: "recipient", reason: unknownNameMessage("device", recipient, config.devices.keys()) };
  if (splitAction(action).device !== recipient)
    return { id: "recipient", reason: `${action} was addressed to ${recipient}` };
  const verb = findVerb(config.devices, action);
  if (typeof verb === "string") return { id: "action", reason: verb };
  const { verb: name } = splitAction(action);
  if (!canPerform(device, name)) return { id: "action", reason: `the driver of ${recipient} has no way to ${name}` };
  const fault = argumentFault(verb, args);
  return fault === undefined ? undefined : { id: "args", reason: fault };
}
