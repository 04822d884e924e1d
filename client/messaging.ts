// Sending and observing, over any way to call operations. It loads no schemas, so that a command line starts quickly.
import { randomUUID } from "node:crypto";
import { SkillguardError } from "../core/base/errors.ts";
import type { Json } from "../core/base/json.ts";
import { ACTION_FORM, isFinal, splitAction } from "../core/protocol/constants.ts";
import type { Envelope } from "../core/protocol/envelope.ts";
import type { Call } from "../core/protocol/operations/index.ts";
import type { Receipt } from "../core/tasks/task.ts";
import type { CommandOptions, ObserveOptions } from "./options.ts";

/** An envelope without what the client can fill in. */
export type Draft<Full = Envelope> = Full extends Envelope
  ? Omit<Full, "v" | "id" | "sender_id" | "timestamp" | "payload"> & Partial<Pick<Full, "id" | "payload">>
  : never;

export function messaging(sender_id: string, call: Call) {
  const seal = (draft: Draft): Envelope => ({
    v: 1,
    sender_id,
    timestamp: new Date().toISOString(),
    ...draft,
    id: draft.id ?? randomUUID(),
    payload: draft.payload ?? {},
  });

  return {
    id: sender_id,
    call,
    send: (draft: Draft) => call("send", seal(draft)),

    async command(action: string, options: CommandOptions = {}): Promise<Receipt> {
      const { args, note, lease, id = randomUUID(), parentTaskId, dryRun, wait = true, onHold } = options;
      const { device } = splitAction(action);
      if (!device) throw new SkillguardError("invalid", `${JSON.stringify(action)} ${ACTION_FORM}`);
      const payload = { action, args, text: note, lease_id: lease };
      const envelope = seal({
        type: "command",
        id,
        task_id: id,
        recipient_id: device,
        parent_task_id: parentTaskId,
        payload,
      });
      let status = await call(dryRun ? "dry_run" : "send", envelope);
      if (wait && status.approval_id) onHold?.(status);
      while (wait && status.task_state && !isFinal(status.task_state))
        status = await call("task.get", { id, wait_sec: 20 });
      return status;
    },

    async observe(fact: string, value: Json, { age = 0 }: ObserveOptions = {}) {
      if (age === null) return call("observe", { fact, value, observed_at: null });
      // The round trip counts towards the age, so an observation that stalls on the way arrives old.
      const asked = performance.now();
      const { now } = await call("hello");
      return call("observe", { fact, value, observed_at: now - age - (performance.now() - asked) / 1000 });
    },
  };
}
