// The freeze, which stops every command but an owner's.
import { summarise } from "../../../core/audit/summary.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { Approvals } from "../approvals/index.ts";
import type { Outcomes } from "../devices/outcomes.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { suspensionHandlers } from "./suspensions.ts";

export interface Freeze {
  frozenBy(): string | undefined;
  isFrozen(): boolean;
  /** The audit row that began the present freeze, in words. */
  whyFrozen(): string | undefined;
}

export function createFreeze({ store }: Pick<GatewayContext, "store">): Freeze {
  const frozenBy = () => store.settings.get("frozen_by");
  return {
    frozenBy,
    isFrozen: () => frozenBy() !== undefined,
    whyFrozen() {
      if (frozenBy() === undefined) return undefined;
      const causes = (["frozen", "restored"] as const).flatMap((kind) => store.audit.list({ kind, limit: 1 }));
      const cause = causes.sort((a, b) => a.seq - b.seq).at(-1);
      return cause && summarise(cause);
    },
  };
}

/** The operations that freeze the whole home or one agent, and those that end that. */
export function freezeHandlers(
  context: GatewayContext,
  approvals: Pick<Approvals, "endAllHolds">,
  outcomes: Pick<Outcomes, "close">,
): Handlers<"freeze" | "thaw" | "suspend" | "resume"> {
  const { store, journal } = context;
  return {
    ...suspensionHandlers(context, outcomes),

    freeze: ({ reason }, owner) =>
      journal.writeUrgently("synced", () => {
        store.settings.put("frozen_by", owner.id);
        journal.record({ kind: "frozen", actor: owner.id, reason });
        // After the commit, so that no fault in ending a hold can undo the freeze.
        journal.afterCommit(() => approvals.endAllHolds(owner.id));
        return { frozen: true };
      }),

    thaw: (_, owner) =>
      journal.write("synced", () => {
        if (store.settings.get("frozen_by") !== undefined) journal.record({ kind: "thawed", actor: owner.id });
        store.settings.delete("frozen_by");
        return { frozen: false };
      }),
  };
}
