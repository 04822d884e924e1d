// Held commands. A held command is a task whose envelope is not delivered until an owner approves it.
import { decide } from "../../../core/authorization/decide.ts";
import type { WorldSnapshot } from "../../../core/authorization/world.ts";
import { sha256 } from "../../../core/base/digest.ts";
import { clip } from "../../../core/base/text.ts";
import type { EnvelopeOf } from "../../../core/protocol/envelope.ts";
import type { Hold } from "../../../core/protocol/operations/approvals.ts";
import { aboutCommand, type Failure, type HeldTask, isHeld } from "../../../core/tasks/task.ts";
import { transition } from "../../../core/tasks/transition.ts";
import type { Outcomes } from "../devices/outcomes.ts";
import type { DeliveryQueue } from "../messaging/delivery-queue.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { SkillRegistry } from "../skills/registry.ts";
import type { PendingHold } from "./pending-hold.ts";

export interface HeldCommands {
  pending(): PendingHold[];
  /** Refuses every held command, because this owner has frozen the home. */
  refuseAll(owner: string): void;
  /** Refuses each command that was held under a Skill that has since been replaced or removed. */
  refuseOutdated(): void;
}

export interface HeldCommandsDeps {
  world(): WorldSnapshot;
  deliveries: Pick<DeliveryQueue, "enqueue">;
  outcomes: Pick<Outcomes, "close">;
  registry: Pick<SkillRegistry, "skillFor">;
}

export function createHeldCommands(
  { store, journal, clock }: GatewayContext,
  { world, deliveries, outcomes, registry }: HeldCommandsDeps,
): HeldCommands {
  const heldTasks = () => store.tasks.listActive().filter(isHeld);

  function refuse(task: HeldTask, failure: Failure, actor?: string): void {
    outcomes.close(task, { outcome: "refused", failed: [failure], reason: failure.reason }, actor);
  }

  /** Evaluates the policy again, and delivers the command if it holds. Returns the checks that fail. */
  function approve(task: HeldTask, owner: string): Failure[] {
    const { requester, command, hold } = task;
    // The lease that admitted the command may have run out, and the owner may have granted another.
    const { failed, evidence } = decide({ ...command, lease_id: hold.named_lease }, world());
    const approved = failed.length === 0;

    journal.write("synced", () => {
      const answer = { approved, failed, evidence, message_digest: approved ? sha256(hold.body) : undefined };
      const row = journal.record({ kind: "approval", actor: owner, ...aboutHold(task), ...answer });
      if (!approved) return;

      store.tasks.put(
        transition(transition(task, { type: "voted", owner }), {
          type: "approved",
          now: clock.now(),
          lease_id: evidence?.lease_id,
        }),
      );
      const { id } = envelopeOf(task);
      const message = store.messages.get(requester, id);
      if (message?.task)
        store.messages.put({ ...message, decision: "allow", task: { ...message.task, became: "submitted" } });
      deliveries.enqueue({ sender: requester, id, recipients: [task.worker], body: hold.body }, row);
    });
    return failed;
  }

  function reject(task: HeldTask, owner: string, reason?: string): void {
    journal.writeUrgently("synced", () => {
      journal.record({ kind: "approval", actor: owner, ...aboutHold(task), approved: false, failed: [], reason });
      refuse(task, { id: "approval", reason: `${owner} rejected it${reason ? `: ${reason}` : ""}` }, owner);
    });
  }

  return {
    pending: () =>
      heldTasks()
        .filter(({ due_at }) => clock.now() < due_at)
        .map((task) => ({
          hold: viewOf(task),
          approve: (owner) => approve(task, owner),
          reject: (owner, reason) => reject(task, owner, reason),
        })),

    refuseAll(owner) {
      for (const task of heldTasks())
        refuse(task, { id: "frozen", reason: `${owner} froze the home while it was held` });
    },

    refuseOutdated() {
      for (const task of heldTasks()) {
        if (registry.skillFor(task.command.action)?.digest !== task.hold.skill_digest)
          refuse(task, { id: "policy", reason: "its policy changed while it was held" });
      }
    },
  };
}

const envelopeOf = ({ hold }: HeldTask): EnvelopeOf<"command"> => JSON.parse(hold.body);

const aboutHold = (task: HeldTask) => ({ approval_id: task.hold.id, ...aboutCommand(task) });

/** A held command as an owner sees it. */
function viewOf(task: HeldTask): Hold {
  const { text } = envelopeOf(task).payload;
  return {
    ...aboutCommand(task),
    id: task.hold.id,
    kind: "command",
    args: task.command.args,
    origin_id: task.command.origin,
    note: text && clip(text, 500),
    held_at: task.created_at,
    expires_at: task.due_at,
  };
}
