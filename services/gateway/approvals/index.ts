// What waits for an owner: held commands, and held tool calls.
// A hold never outlives the gateway, a freeze or the policy under which it was made.
import { SkillguardError } from "../../../core/base/errors.ts";
import type { Hold } from "../../../core/protocol/operations/approvals.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { type AnnouncementDeps, type Announcements, announceHolds } from "./announcements.ts";
import { createHeldCommands, type HeldCommandsDeps } from "./commands.ts";
import { followEndings } from "./endings.ts";
import type { PendingHold } from "./pending-hold.ts";
import { createHeldCalls, type HeldCalls } from "./tool-calls.ts";

export { takeAnswers } from "./answers.ts";

export interface Approvals {
  announcements: Announcements;
  heldCalls: HeldCalls;
  /** The holds that wait for an owner, oldest first. */
  list(): Hold[];
  /** How many holds wait for an owner. */
  count(): number;
  /** Ends every hold, because this owner has frozen the home. */
  endAllHolds(owner: string): void;
  /** Refuses the held commands whose Skill has been replaced or removed. */
  onSkillsChanged(): void;
  handlers: Handlers<"approval.list" | "approval.approve" | "approval.reject">;
}

type Deps = HeldCommandsDeps & Pick<AnnouncementDeps, "notifier" | "baseUrl" | "keyOf">;

export function createApprovals(context: GatewayContext, deps: Deps): Approvals {
  const heldCommands = createHeldCommands(context, deps);
  const heldCalls = createHeldCalls(context);
  const pending = () =>
    [...heldCommands.pending(), ...heldCalls.pending()].sort((a, b) => a.hold.held_at - b.hold.held_at);

  const list = () => pending().map(({ hold }) => hold);
  const find = (id: string) => heldCommands.pending(id)[0] ?? heldCalls.pending().find(({ hold }) => hold.id === id);
  const endingOf = followEndings(context.journal);

  function mustFind(id: string): PendingHold {
    const found = find(id);
    if (found) return found;
    const why = endingOf(id)?.how ?? "it may have been answered, or have expired";
    throw new SkillguardError("not_found", `nothing is held as ${id}; ${why}`);
  }

  return {
    announcements: announceHolds(context, { ...deps, find, endingOf }),
    heldCalls,
    list,
    count: () => pending().length,
    onSkillsChanged: heldCommands.refuseOutdated,
    endAllHolds(owner) {
      heldCalls.endAll();
      heldCommands.refuseAll(owner);
    },

    handlers: {
      "approval.list": list,

      "approval.approve"({ id }, owner) {
        const { hold, approve } = mustFind(id);
        return { ...hold, ...approve(owner.id) };
      },

      "approval.reject"({ id, reason }, owner) {
        const { hold, reject } = mustFind(id);
        reject(owner.id, reason);
        return hold;
      },
    },
  };
}
