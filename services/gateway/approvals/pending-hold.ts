import type { Hold } from "../../../core/protocol/operations/approvals.ts";
import type { Failure } from "../../../core/tasks/task.ts";

/** What came of an owner's yes. `approved` is true if the hold has ended. */
export interface ApprovalResult extends Pick<Hold, "approved_by"> {
  approved: boolean;
  failed: Failure[];
  already_approved?: true;
}

/** A hold in words that are fit for an owner's phone, because no agent chose them. */
export interface Description {
  /** Who asks for what. */
  request: string;
  /** Sentences on why it is held, and on what the gateway knows. */
  details: string[];
  /** Makes another of the gateway's sentences about this hold fit for a phone too. */
  quote(sentence: string): string;
}

/** A held command or tool call, with the two answers that an owner can give. */
export interface PendingHold {
  hold: Hold;
  describe(): Description;
  /** Takes an owner's yes. The hold stays if a check fails now, or if it needs more owners. */
  approve(owner: string): ApprovalResult;
  reject(owner: string, reason?: string): void;
}
