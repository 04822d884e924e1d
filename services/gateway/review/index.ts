// The gateway's part in reviews: of a host's tool calls, and of the commands whose policy asks for the reviewer.
// The reviewer itself is outside the gateway, in services/reviewer.
import { DAY, type Instant } from "../../../core/base/time.ts";
import type { Reviewer } from "../../../core/ports/reviewer.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { HeldCalls } from "../approvals/tool-calls.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { SkillRegistry } from "../skills/registry.ts";
import { type CommandReview, createCommandReview } from "./command-review.ts";
import { createConversations } from "./conversations.ts";
import { createResults } from "./results.ts";
import { createRuns } from "./runs.ts";
import { createTickets } from "./tickets.ts";
import { createToolCallReview } from "./tool-calls.ts";

const REMEMBER_FOR = 30 * DAY;
const MAX_PROFILES = 500;

export interface Review {
  commandReview: CommandReview;
  /** Deletes old conversations, open calls and Skill profiles. */
  forgetOld(now: Instant): void;
  /** Flags the background calls that have not entered their sandbox in time. */
  checkTickets(): void;
  handlers: Handlers<`review.${"turn" | "skill" | "scan" | "call" | "run" | "report" | "result" | "end"}`>;
}

interface Deps {
  reviewer: Reviewer;
  skills: SkillRegistry;
  heldCalls: HeldCalls;
  alerts: Alerts;
  homeDir: string;
}

export function createReview(context: GatewayContext, deps: Deps): Review {
  const { store, config } = context;
  const conversations = createConversations(context);
  const results = createResults(context, deps.alerts);
  const tickets = createTickets(context);
  const parts = { ...deps, conversations, results, tickets };

  const handlers: Review["handlers"] = {
    ...createToolCallReview(context, parts),
    ...createRuns(context, parts),

    "review.turn"(turn, host) {
      // A call that was allowed under the last request must not start under this one.
      tickets.voidUnused(host.id, turn.session);
      const ignored = conversations.beginTurn(host.id, turn) || undefined;
      return { observing: config().review.mode === "observe", ignored };
    },

    "review.skill"({ session, folder }, host) {
      conversations.addSkill(host.id, session, folder);
      return { cleaning: config().review.clean_skills || undefined };
    },

    async "review.scan"(contents, host) {
      await deps.reviewer.scan(host.id, contents);
      return {};
    },

    "review.end"({ session }, host) {
      tickets.voidUnused(host.id, session);
      conversations.endTurn(host.id, session);
      results.endTurn(host.id, session);
      return {};
    },
  };

  return {
    handlers,
    commandReview: createCommandReview(context, deps.reviewer, conversations),
    checkTickets: () => tickets.expire().forEach(results.flagUnconfined),
    forgetOld(now) {
      results.forgetOld();
      for (const digest of [...store.profiles.all().keys()].slice(0, -MAX_PROFILES)) store.profiles.delete(digest);
      for (const [key, { at }] of store.conversations.all())
        if (at < now - REMEMBER_FOR) store.conversations.delete(key);
    },
  };
}
