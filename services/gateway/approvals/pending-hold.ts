import type { Hold } from "../../../core/protocol/operations/approvals.ts";
import type { Failure } from "../../../core/tasks/task.ts";

/** A held command or tool call, with the two answers that an owner can give. */
export interface PendingHold {
  hold: Hold;
  /** Returns the checks that fail now. If there are any, the hold stays. */
  approve(owner: string): Failure[];
  reject(owner: string, reason?: string): void;
}
