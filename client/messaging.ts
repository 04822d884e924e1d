// Sending and observing, over any transport. It loads no schemas, so that a command line starts quickly.
import { randomUUID } from "node:crypto";
import { SkillguardError } from "../core/base/errors.ts";
import type { Json } from "../core/base/json.ts";
import { ACTION_FORM, isFinal, splitAction } from "../core/protocol/constants.ts";
import type { Envelope } from "../core/protocol/envelope.ts";
import type { Call, Output } from "../core/protocol/operations/index.ts";
import type { Receipt } from "../core/tasks/task.ts";
import type { CommandOptions, ObserveOptions } from "./options.ts";

/** An envelope without the fields that the client can fill in. */
export type Draft<Full = Envelope> = Full extends Envelope
  ? Omit<Full, "v" | "id" | "sender_id" | "timestamp" | "payload"> & Partial<Pick<Full, "id" | "payload">>
  : never;

export interface Messaging {
  id: string;
  call: Call;
  send(draft: Draft): Promise<Receipt>;
  command(action: string, options?: CommandOptions): Promise<Output<"dry_run">>;
  observe(fact: string, value: Json, options?: ObserveOptions): Promise<Output<"observe">>;
}

/** Builds `send`, `command` and `observe` for one principal. Unlike `connect`, it does not check their options. */
export function createMessaging(sender_id: string, call: Call): Messaging {
  const toEnvelope = <Given extends Draft>(draft: Given) => ({
    v: 1 as const,
    sender_id,
    timestamp: new Date().toISOString(),
    ...draft,
    id: draft.id ?? randomUUID(),
    payload: draft.payload ?? {},
  });

  return {
    id: sender_id,
    call,
    send: (draft) => call("send", toEnvelope(draft)),

    async command(action, options = {}) {
      const { args, note, lease, id = randomUUID(), parentTaskId, dryRun, at, agent, wait = true, onHold } = options;
      const { device } = splitAction(action);
      if (!device) throw new SkillguardError("invalid", `${JSON.stringify(action)} ${ACTION_FORM}`);
      if (!dryRun && (at !== undefined || agent !== undefined))
        throw new SkillguardError(
          "invalid",
          "only a dry run can name another time or agent, so nothing was sent. Add --dry-run",
        );
      const payload = { action, args, text: note, lease_id: lease };
      const envelope = toEnvelope({
        type: "command",
        id,
        task_id: id,
        recipient_id: device,
        parent_task_id: parentTaskId,
        payload,
      });
      if (dryRun) return call("dry_run", { ...envelope, at, agent });
      let receipt = await call("send", envelope);
      if (wait && receipt.approval_id) onHold?.(receipt);
      while (wait && receipt.task_state && !isFinal(receipt.task_state))
        receipt = await call("task.get", { id, wait_sec: 20 });
      return receipt;
    },

    async observe(fact, value, { age = 0 } = {}) {
      if (age === null) return call("observe", { fact, value, observed_at: null });
      // The round trip counts towards the age, so an observation that stalls on the way arrives old.
      const askedAt = performance.now();
      const { now } = await call("hello");
      return call("observe", { fact, value, observed_at: now - age - (performance.now() - askedAt) / 1000 });
    },
  };
}
