// The gateway's part in reviews: of a host's tool calls, and of the commands whose policy asks for the reviewer.
// The reviewer itself is outside the gateway, in services/reviewer.
import type { Instant } from "../../../core/base/time.ts";
import type { Reviewer } from "../../../core/ports/reviewer.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { HeldCalls } from "../approvals/tool-calls.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { SkillRegistry } from "../skills/registry.ts";
import { type CommandReview, createCommandReview } from "./command-review.ts";
import { createConversations } from "./conversations.ts";
import { createToolCallReview } from "./tool-calls.ts";

export interface Review {
  commandReview: CommandReview;
  /** Deletes old conversations, open calls and Skill profiles. */
  forgetOld(now: Instant): void;
  handlers: Handlers<"review.turn" | "review.skill" | "review.call" | "review.result" | "review.end">;
}

interface Deps {
  reviewer: Reviewer;
  skills: SkillRegistry;
  heldCalls: HeldCalls;
  alerts: Alerts;
  homeDir: string;
}

export function createReview(context: GatewayContext, deps: Deps): Review {
  const conversations = createConversations(context);
  const { handlers, forgetOld } = createToolCallReview(context, { ...deps, conversations });
  return { commandReview: createCommandReview(context, deps.reviewer, conversations), forgetOld, handlers };
}
