import { decide } from "../../../core/authorization/decide.ts";
import type { WorldSnapshot } from "../../../core/authorization/world.ts";
import { sha256 } from "../../../core/base/digest.ts";
import { clip } from "../../../core/base/text.ts";
import type { EnvelopeOf } from "../../../core/protocol/envelope.ts";
import { aboutCommand, type DeviceTask, type Failure, isHeld } from "../../../core/tasks/task.ts";
import type { Outcomes } from "../devices/outcomes.ts";
import type { DeliveryQueue } from "../messaging/delivery-queue.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { SkillRegistry } from "../skills/registry.ts";
import type { Pending } from "./index.ts";

interface Parts {
  world: () => WorldSnapshot;
  courier: DeliveryQueue;
  outcomes: Outcomes;
  skills: Pick<SkillRegistry, "ownerOf">;
}

/** A held command is a task that has not yet been delivered. Returns the way to list them. */
export function heldCommands(
  { store, journal, clock }: GatewayContext,
  { world, courier, outcomes, skills }: Parts,
): () => Pending[] {
  const held = () => store.tasks.listActive().filter(isHeld);

  function refuse(task: DeviceTask, failure: Failure, actor?: string): void {
    outcomes.close(task, { outcome: "refused", failed: [failure], reason: failure.reason }, actor);
  }

  journal.listen(({ kind, actor }) => {
    if (kind !== "frozen" && kind !== "skill_added" && kind !== "skill_removed") return;
    for (const task of held()) {
      if (kind === "frozen") refuse(task, { id: "frozen", reason: `${actor} froze the home while it was held` });
      else if (skills.ownerOf(task.command.action)?.digest !== task.hold.skill_digest)
        refuse(task, { id: "policy", reason: "its policy changed while it was held" });
    }
  });

  function pendingOf(task: DeviceTask & Required<Pick<DeviceTask, "hold">>): Pending {
    const { id: approval_id, body, named_lease } = task.hold;
    const { requester, command } = task;
    const envelope: EnvelopeOf<"command"> = JSON.parse(body);
    const about = { approval_id, ...aboutCommand(task) };

    function approve(actor: string): Failure[] {
      // The lease that admitted it may have run out, and the owner have granted another.
      const { failed, evidence } = decide({ ...command, lease_id: named_lease }, world());
      journal.write("synced", () => {
        const message_digest = failed.length === 0 ? sha256(body) : undefined;
        const entry = journal.record({
          kind: "approval",
          actor,
          ...about,
          approved: !!message_digest,
          failed,
          evidence,
          message_digest,
        });
        if (failed.length > 0) return;
        store.tasks.put({
          ...task,
          hold: undefined,
          command: { ...command, lease_id: evidence?.lease_id },
          passed: [...(task.passed ?? []), "approval"],
          state: "submitted",
          decision: "allow",
          created_at: clock.now(),
          due_at: clock.now() + task.hold.expires_after_sec,
        });
        const message = store.messages.get(requester, envelope.id);
        if (message?.task)
          store.messages.put({ ...message, decision: "allow", task: { ...message.task, became: "submitted" } });
        courier.post({ sender: requester, id: envelope.id, recipients: [task.worker], body }, entry);
      });
      return failed;
    }

    return {
      hold: {
        ...aboutCommand(task),
        id: approval_id,
        kind: "command",
        args: command.args,
        origin_id: command.origin,
        note: envelope.payload.text && clip(envelope.payload.text, 500),
        held_at: task.created_at,
        expires_at: task.due_at,
      },
      approve,
      reject: (actor, why) =>
        journal.writeUrgently("synced", () => {
          journal.record({ kind: "approval", actor, ...about, approved: false, failed: [], reason: why });
          refuse(task, { id: "approval", reason: `${actor} rejected it${why ? `: ${why}` : ""}` }, actor);
        }),
    };
  }

  return () =>
    held()
      .filter(({ due_at }) => clock.now() < due_at)
      .map(pendingOf);
}
