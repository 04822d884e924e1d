// Puts a routed envelope on record: the decision, its task and its pending delivery or its hold, in one transaction.
// A device command's delivery is fleeting and is not stored, since a restart expires the command.
// The delivery of a move to safety is stored, so that it is tried again if it has to wait.
import { randomBytes } from "node:crypto";
import type { AuditEvent } from "../../../core/audit/events.ts";
import { digestOf, sha256 } from "../../../core/base/digest.ts";
import { clip } from "../../../core/base/text.ts";
import type { Envelope, RoutedEnvelope } from "../../../core/protocol/envelope.ts";
import { decisionOf, type SendDecision } from "../../../core/tasks/routing/send-decision.ts";
import type { DeviceTask, Task } from "../../../core/tasks/task.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { SkillRegistry } from "../skills/registry.ts";
import type { DeliveryQueue } from "./delivery-queue.ts";

/** An id is shown to an owner as our own words, so it must have no room for a sentence. */
const PLAIN_ID = /^(?!h-)(\w[\w.:-]{0,15}|[0-9a-f-]{36})$/;

export type RecordDecision = (envelope: RoutedEnvelope, sender: string, route: SendDecision) => void;

export function createDecisionRecorder(
  { store, journal, clock, config }: GatewayContext,
  courier: DeliveryQueue,
  skills: Pick<SkillRegistry, "ownerOf">,
): RecordDecision {
  /** The task's own id where that can mean nothing else, so that no sender can slip in under an id that an owner is about to approve. */
  function approvalIdFor({ id }: DeviceTask): string {
    const isOwn = PLAIN_ID.test(id) && store.tasks.named(id).length === 0;
    return isOwn ? id : `h-${randomBytes(4).toString("hex")}`;
  }

  function hold(task: DeviceTask, { payload }: RoutedEnvelope, body: string): Task {
    const { action, args, origin } = task.command;
    const id = approvalIdFor(task);
    const due_at = clock.now() + config().limits.hold_for;
    const about = { approval_id: id, task_id: task.id, action, args, origin_id: origin, expires_at: due_at };
    journal.record({ kind: "held", actor: task.requester, ...about });
    const terms = {
      skill_digest: skills.ownerOf(action)?.digest,
      named_lease: typeof payload.lease_id === "string" ? payload.lease_id : undefined,
      expires_after_sec: task.due_at - task.created_at,
    };
    return { ...task, state: "auth-required", decision: "hold", due_at, hold: { id, body, ...terms } };
  }

  return (envelope, sender, route) => {
    const { failed, recipients, task, was, stamps } = route;
    const { id } = envelope;
    const decision = decisionOf(route);
    // A blocked envelope leaves a task behind only if it would have opened one.
    const affected = decision !== "block" || was === undefined ? task : undefined;
    const body = decision === "block" ? "" : JSON.stringify({ ...envelope, ...stamps });

    journal.write("lazy", () => {
      const message_digest = decision === "allow" ? sha256(body) : undefined;
      const entry = journal.record({ message_digest, ...decisionRow(envelope, sender, route) });
      const concerns = affected && { requester: affected.requester, id: affected.id, was, became: affected.state };
      store.messages.put({
        sender,
        id,
        at: clock.now(),
        digest: messageDigest(envelope),
        decision,
        failed,
        task: concerns,
      });
      if (decision === "allow")
        courier.post(
          {
            sender,
            id,
            recipients,
            body,
            fleeting:
              (envelope.type === "command" && task?.kind === "device" && !task.safety && !task.urgent) || undefined,
          },
          entry,
        );
      if (!affected) return;
      if (decision === "block") store.tasks.put({ ...affected, state: "rejected", decision, failed });
      else
        store.tasks.put(decision === "hold" && affected.kind === "device" ? hold(affected, envelope, body) : affected);
    });
  };
}

/** What makes a repeat the same message. A retry may well carry a new timestamp. */
export function messageDigest(envelope: RoutedEnvelope): string {
  return digestOf([envelope.type, "recipient_id" in envelope ? envelope.recipient_id : null, envelope.payload]);
}

export function decisionRow(envelope: Envelope, actor: string, route: SendDecision) {
  const { failed, task, stamps, evidence, review } = route;
  const { id, type, payload } = envelope;
  const address = "recipient_id" in envelope ? { recipient_id: envelope.recipient_id, task_id: envelope.task_id } : {};
  const { command, safety } = type === "command" && task?.kind === "device" ? task : {};
  return {
    kind: "decision",
    actor,
    id,
    type,
    ...address,
    origin_id: stamps?.origin_id,
    action: command?.action,
    args: command?.args,
    safety,
    note: payload.text && clip(payload.text, 500),
    decision: decisionOf(route),
    failed,
    evidence,
    review,
  } satisfies AuditEvent;
}
