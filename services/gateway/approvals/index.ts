// What waits for an owner: held commands, and held tool calls.
// A hold never outlives the gateway, a freeze or the policy under which it was made.
import { SkillguardError } from "../../../core/base/errors.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { createHeldCommands, type HeldCommandsDeps } from "./commands.ts";
import type { PendingHold } from "./pending-hold.ts";
import { createHeldCalls, type HeldCalls } from "./tool-calls.ts";

export interface Approvals {
  heldCalls: HeldCalls;
  /** How many holds wait for an owner. */
  count(): number;
  /** Ends every hold, because this owner has frozen the home. */
  endAllHolds(owner: string): void;
  /** Refuses the held commands whose Skill has been replaced or removed. */
  onSkillsChanged(): void;
  handlers: Handlers<"approval.list" | "approval.approve" | "approval.reject">;
}

export function createApprovals(context: GatewayContext, deps: HeldCommandsDeps): Approvals {
  const heldCommands = createHeldCommands(context, deps);
  const heldCalls = createHeldCalls(context);
  const pending = () =>
    [...heldCommands.pending(), ...heldCalls.pending()].sort((a, b) => a.hold.held_at - b.hold.held_at);

  function find(id: string): PendingHold {
    const found = pending().find(({ hold }) => hold.id === id);
    if (found) return found;
    throw new SkillguardError("not_found", `nothing is held as ${id}; it may have been answered, or have expired`);
  }

  return {
    heldCalls,
    count: () => pending().length,
    onSkillsChanged: heldCommands.refuseOutdated,
    endAllHolds(owner) {
      heldCalls.endAll();
      heldCommands.refuseAll(owner);
    },

    handlers: {
      "approval.list": () => pending().map(({ hold }) => hold),

      "approval.approve"({ id }, owner) {
        const { hold, approve } = find(id);
        return { ...hold, ...approve(owner.id) };
      },

      "approval.reject"({ id, reason }, owner) {
        const { hold, reject } = find(id);
        reject(owner.id, reason);
        return hold;
      },
    },
  };
}
