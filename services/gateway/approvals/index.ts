// What waits for an owner: held commands, and held tool calls.
// A hold never outlives the gateway, a freeze or the policy under which it was made.
import { SkillguardError } from "../../../core/base/errors.ts";
import type { Hold } from "../../../core/protocol/operations/approvals.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { Failure } from "../../../core/tasks/task.ts";

/** One thing that is held, with the two ways in which an owner can end that. */
export interface Pending {
  hold: Hold;
  /** Returns what stands in the way, in which case it stays held. */
  approve(owner: string): Failure[];
  reject(owner: string, reason?: string): void;
}

export function approvalHandlers(
  ...sources: (() => Pending[])[]
): Handlers<"approval.list" | "approval.approve" | "approval.reject"> {
  const pending = () => sources.flatMap((source) => source()).sort((a, b) => a.hold.held_at - b.hold.held_at);

  function find(id: string): Pending {
    const found = pending().find(({ hold }) => hold.id === id);
    if (found) return found;
    throw new SkillguardError("not_found", `nothing is held as ${id}; it may have been answered, or have expired`);
  }

  return {
    "approval.list": () => pending().map(({ hold }) => hold),

    "approval.approve"({ id }, owner) {
      const { hold, approve } = find(id);
      const failed = approve(owner.id);
      return { ...hold, approved: failed.length === 0, failed };
    },

    "approval.reject"({ id, reason }, owner) {
      const { hold, reject } = find(id);
      reject(owner.id, reason);
      return hold;
    },
  };
}
