import type { WorldSnapshot } from "../../../core/authorization/world.ts";
import { codeOf, SkillguardError } from "../../../core/base/errors.ts";
import { formatDuration, type Seconds } from "../../../core/base/time.ts";
import { deliveryKey } from "../../../core/ports/mailboxes.ts";
import type { MessageRecord } from "../../../core/ports/store.ts";
import { type Envelope, isForGateway, type RoutedEnvelope } from "../../../core/protocol/envelope.ts";
import type { Caller } from "../../../core/protocol/names.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import { isOwnersMoveToSafety } from "../../../core/tasks/routing/device-command.ts";
import { checkForm, decisionOf, route, type SendDecision } from "../../../core/tasks/routing/index.ts";
import { type Failure, type Receipt, receiptOf } from "../../../core/tasks/task.ts";
import type { Outcomes } from "../devices/outcomes.ts";
import type { Roster } from "../principals/roster.ts";
import type { CommandReview } from "../review/command-review.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { createGroupCommit } from "../runtime/group-commit.ts";
import type { DeliveryQueue } from "./delivery-queue.ts";
import { decisionRow, messageDigest, type RecordDecision } from "./record-decision.ts";

interface Parts {
  world: () => WorldSnapshot;
  commit: RecordDecision;
  courier: DeliveryQueue;
  outcomes: Outcomes;
  roster: Roster;
  justifier: CommandReview;
}

export function sendHandlers(
  { store, journal, config }: GatewayContext,
  { world, commit, courier, outcomes, roster, justifier }: Parts,
): Handlers<"send" | "dry_run"> {
  /** Commands that are with the reviewer. A repeat waits for the first, so that the model is asked once. */
  const underReview = new Map<string, Promise<void>>();

  const together = createGroupCommit(journal);

  function plan(envelope: Envelope, caller: Caller): SendDecision {
    const planned = isForGateway(envelope)
      ? { failed: [], recipients: [] }
      : route(envelope, { caller, config: config(), world: world(), tasks: store.tasks });
    const failed = [...identityFailures(envelope, caller), ...planned.failed];
    return {
      ...planned,
      failed: failed.length === 0 && needsReview(planned) ? justifier.obstacles(caller.id) : failed,
    };
  }

  function settle(envelope: RoutedEnvelope, caller: Caller, planned: SendDecision): void {
    // A task that came back after a power cut would let its worker act in the requester's name again.
    const endsDelegation = envelope.type === "cancel" && planned.task?.kind === "agent" && planned.failed.length === 0;
    journal.write(endsDelegation ? "synced" : "lazy", () => {
      commit(envelope, caller.id, planned);
      if (planned.withdraws && planned.failed.length === 0)
        outcomes.close(planned.withdraws, { outcome: "canceled" }, caller.id);
    });
  }

  /** The model's answer can only add a failure: the command is decided again, on the world as it is by then. */
  async function settleAfterReview(envelope: RoutedEnvelope, caller: Caller, first: SendDecision): Promise<void> {
    if (first.task?.kind !== "device") return;
    const review = await justifier.ask(first.task.command);
    const planned = plan(envelope, caller);
    const denial = review.decision === "deny" ? [{ id: "review", reason: review.reason }] : [];
    const task = planned.task && { ...planned.task, passed: ["review" as const] };
    settle(envelope, caller, { ...planned, task, review, failed: [...planned.failed, ...denial] });
  }

  /** Why this envelope's id is not its own to use, if another message has had it. */
  function clashOf(envelope: RoutedEnvelope, caller: Caller, first: MessageRecord): Failure[] {
    const forged = identityFailures(envelope, caller);
    return forged.length > 0 || first.digest === messageDigest(envelope) ? forged : [idReused(envelope)];
  }

  /** Runs inside a batch, with no wait between the look for a repeat and the commit. Gives the rest of the work. */
  function admit(envelope: RoutedEnvelope, caller: Caller, waited: Seconds): () => Receipt | Promise<Receipt> {
    const key = deliveryKey({ sender: caller.id, id: envelope.id });
    const answering = () => answer(caller.id, envelope.id);
    if (underReview.has(key)) return () => Promise.resolve(underReview.get(key)).then(() => send(envelope, caller));
    const first = store.messages.get(caller.id, envelope.id);
    const clash = first && clashOf(envelope, caller, first);
    if (clash) return clash.length > 0 ? () => refuse(envelope, caller, clash) : answering;

    const planned = blockIfStale(plan(envelope, caller), envelope, waited);
    if (planned.failed.length === 0 && needsReview(planned)) {
      const reviewing = settleAfterReview(envelope, caller, planned).finally(() => underReview.delete(key));
      underReview.set(key, reviewing);
      return () => reviewing.then(answering);
    }
    settle(envelope, caller, planned);
    const opened = envelope.type === "command" && planned.task;
    if (!opened) return answering;
    // When all goes to plan, there is nothing to read back.
    return async () => ((await courier.arrives(key)) ? { ...receiptOf(opened), id: envelope.id } : answering());
  }

  /** A block that leaves no trace but its audit row, because the id is not this envelope's to keep. */
  function refuse(envelope: Envelope, caller: Caller, failed: Failure[]): Receipt {
    journal.record(decisionRow(envelope, caller.id, { failed, recipients: [] }));
    return bareReceipt(envelope.id, failed);
  }

  function receiptNow({ id, decision, failed, task: key }: MessageRecord): Receipt {
    const task = key && store.tasks.get(key.requester, key.id);
    const isItsTask = task && (decision !== "block" || (task.decision === "block" && key.was === undefined));
    return isItsTask ? { ...receiptOf(task), id } : bareReceipt(id, failed);
  }

  function isUrgent({ task: key }: MessageRecord): boolean {
    const task = key && store.tasks.get(key.requester, key.id);
    return task?.kind === "device" && task.urgent === true;
  }

  async function answer(sender: string, id: string): Promise<Receipt> {
    const isDelivered = await courier.settled({ sender, id });
    const message = store.messages.get(sender, id);
    // While there is a backlog, an adapter hears of an urgent command in its heartbeat, and not in an inbox.
    if (message && (isDelivered || isUrgent(message))) return receiptNow(message);
    const advice = "It will be delivered when the broker returns; send it again with the same id to learn its status";
    throw new SkillguardError("unavailable", `${id} is admitted and on record. ${advice}`);
  }

  async function send(envelope: Envelope, caller: Caller, waited: Seconds = 0): Promise<Receipt> {
    if (!isForGateway(envelope)) {
      checkForm(envelope, config());
      const work = () => admit(envelope, caller, waited);
      // The batch comes first even for an urgent command, which must not overtake one that was sent before it.
      const finish = await together(work).catch((error) => {
        if (codeOf(error) !== "unavailable" || !isOwnersMoveToSafety(envelope, { caller, config: config() }))
          throw error;
        return journal.writeUrgently("lazy", work);
      });
      return finish();
    }
    const forged = identityFailures(envelope, caller);
    if (forged.length > 0) return refuse(envelope, caller, forged);
    roster.take(envelope);
    return bareReceipt(envelope.id, []);
  }

  return {
    send,

    dry_run(envelope, caller) {
      const planned = plan(envelope, caller);
      const row = decisionRow(envelope, caller.id, planned);
      journal.record({ ...row, dry_run: true });
      const reason = row.decision !== "block" && needsReview(planned) ? "the reviewer has yet to be asked" : undefined;
      return { ...bareReceipt(envelope.id, planned.failed), decision: row.decision, action: row.action, reason };
    },
  };
}

const needsReview = ({ steps }: SendDecision) => steps?.includes("review");

/** Blocks a device command that has already waited for the gateway as long as its policy lets it wait for a claim. */
function blockIfStale(planned: SendDecision, { type, timestamp }: RoutedEnvelope, waited: Seconds): SendDecision {
  const { task, failed } = planned;
  if (type !== "command" || task?.kind !== "device" || task.urgent || failed.length > 0) return planned;
  const sentAt = typeof timestamp === "number" ? timestamp : Date.parse(timestamp) / 1000;
  // The sender's clock is believed only where it makes the command younger, since a sender can always send a new one.
  const age = Math.min(waited, task.created_at - sentAt);
  if (age < task.due_at - task.created_at) return planned;
  const reason = `it waited up to ${formatDuration(age)} for the gateway, so nothing was done; send a new one if it is still wanted`;
  return { ...planned, failed: [{ id: "deadline", reason }] };
}

function bareReceipt(id: string, failed: Failure[]): Receipt {
  return { id, decision: decisionOf({ failed }), failed, outcome: null };
}

function identityFailures({ sender_id }: Envelope, caller: Caller): Failure[] {
  if (sender_id === caller.id) return [];
  return [{ id: "identity", reason: `the envelope says that it is from ${sender_id}, but ${caller.id} sent it` }];
}

function idReused({ id }: Envelope): Failure {
  return { id: "duplicate_id", reason: `the id ${id} was already used for a different message` };
}
