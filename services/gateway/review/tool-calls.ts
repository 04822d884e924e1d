// Tool-call review as hosts see it: what the user asked, whether a call may run, and what became of it.
// The reviewer gives the verdict. This file keeps what the reviewer needs between calls, and writes the audit trail.

import { canonical } from "../../../core/base/json.ts";
import { DAY, type Instant, type Seconds } from "../../../core/base/time.ts";
import type { Need, Reviewer, ReviewRequest, ReviewResult } from "../../../core/ports/reviewer.ts";
import type { Handlers, Parsed } from "../../../core/protocol/operations/index.ts";
import { preview, remember } from "../../../core/review/history.ts";
import type { ToolVerdict } from "../../../core/review/verdict.ts";
import type { HeldCalls } from "../approvals/tool-calls.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { SkillRegistry } from "../skills/registry.ts";
import type { Conversations } from "./conversations.ts";
import { createResults } from "./results.ts";

const REMEMBER_FOR = 30 * DAY;
const MAX_PROFILES = 500;

interface Deps {
  reviewer: Pick<Reviewer, "review">;
  skills: Pick<SkillRegistry, "find">;
  conversations: Conversations;
  heldCalls: Pick<HeldCalls, "ask">;
  alerts: Pick<Alerts, "raise">;
  /** The home's folder, which no call may touch. */
  homeDir: string;
}

export interface ToolCallReview {
  handlers: Handlers<"review.turn" | "review.skill" | "review.call" | "review.result" | "review.end">;
  /** Deletes old open calls, conversations and Skill profiles. */
  forgetOld(now: Instant): void;
}

export function createToolCallReview(
  context: Pick<GatewayContext, "store" | "journal" | "clock" | "config">,
  { reviewer, skills, conversations, heldCalls, alerts, homeDir }: Deps,
): ToolCallReview {
  const { store, journal, clock, config } = context;
  const results = createResults(context, alerts);
  const isObserving = () => config().review.mode === "observe";

  let wasModelUnavailable = false;

  /** Raises one alert for each outage of the model. */
  function alertOnOutage(host: string, { reason_code, reason }: ToolVerdict): void {
    const isUnavailable = reason_code === "model_unavailable";
    if (isUnavailable && !wasModelUnavailable) alerts.raise({ cause: "reviewer_unavailable", subject: host, reason });
    wasModelUnavailable = isUnavailable;
  }

  function requestOf(host: string, input: Parsed<"review.call">, due: Seconds): ReviewRequest {
    const { tool, params, workspace, cwd = workspace, home, temporary, settings, readable, loads } = input;
    const conversation = conversations.get(host, input.session);
    const { history, namedSkills } = conversation;
    const inPlay = [...Object.keys(history.skills), ...namedSkills];
    return {
      host,
      call: { tool, params },
      paths: {
        host: input.host,
        workspace,
        cwd,
        home,
        temporary,
        settings,
        readable,
        loads,
        skills: inPlay,
        guarded: [homeDir, ...input.guarded],
        subagents: history.subagents,
      },
      authority: conversations.authorityOf(host, conversation),
      history,
      fileInfo: new Map(Object.entries(input.files)),
      snapshots: new Map(Object.entries(input.skills)),
      installedCap: (name) => skills.find(name)?.permissions,
      timeout: Math.max(0, due - clock.monotonic()),
    };
  }

  /**
   * Reviews a call. An allowed call is reviewed again if what its verdict rested on changed in the meantime: the user
   * said "stop", or a parallel call made files.
   */
  async function reviewNow(
    host: string,
    input: Parsed<"review.call">,
    due: Seconds,
  ): Promise<{ needs: Need[] } | ReviewResult> {
    const basisOf = ({ authority, paths, history }: ReviewRequest) =>
      canonical([authority ?? null, paths.skills, history.made]);
    const request = requestOf(host, input, due);
    const review = await reviewer.review(request, config().review);
    const isAllowed = !("needs" in review) && review.verdict.decision === "allow";
    return isAllowed && basisOf(request) !== basisOf(requestOf(host, input, due))
      ? reviewNow(host, input, due)
      : review;
  }

  /**
   * Records a verdict, and returns whether the call runs. A call that runs is synced to disk before the host is told.
   */
  function commit(
    host: string,
    { session, call_id, tool, params }: Parsed<"review.call">,
    review: ReviewResult,
    seconds: number,
  ): boolean {
    const { verdict, by, analysis } = review;
    const call = { tool, params };
    const observed = isObserving() || undefined;
    const runs = verdict.decision === "allow" || observed === true;
    const effects = analysis.parts.flatMap((part) => part.effects).slice(0, 50);
    journal.write(runs ? "synced" : "lazy", () => {
      journal.record({
        kind: "review",
        actor: host,
        session,
        call_id,
        tool,
        params: preview(call, 2000),
        effects,
        ...verdict,
        by,
        observed,
        seconds,
      });
      conversations.setHistory(host, session, remember(conversations.get(host, session).history, call, review, runs));
      if (runs) conversations.noteAuthored(host, call);
      if (by === "model") alertOnOutage(host, verdict);
      results.open({ host, session, call_id, tool }, runs ? "allowed" : "denied");
    });
    return runs;
  }

  const handlers: ToolCallReview["handlers"] = {
    "review.turn"(turn, host) {
      return { observing: isObserving(), ignored: conversations.beginTurn(host.id, turn) || undefined };
    },

    "review.skill"({ session, folder }, host) {
      conversations.addSkill(host.id, session, folder);
      return {};
    },

    async "review.call"(input, host) {
      const began = clock.monotonic();
      conversations.noteActive(host.id, input.session);
      const judged = await reviewNow(host.id, input, began + input.wait_sec);
      if ("needs" in judged) return judged;
      const isHeld = judged.unjudged && config().review.without_model === "hold" && !isObserving();
      const review = isHeld
        ? { ...judged, verdict: await heldCalls.ask(host.id, input, judged, input.wait_sec) }
        : judged;
      const runs = commit(host.id, input, review, clock.monotonic() - began);
      return runs && review.verdict.decision === "deny"
        ? { ...review.verdict, decision: "allow", would_deny: true }
        : review.verdict;
    },

    "review.result"({ subagent, ...result }, host) {
      results.close(host.id, result);
      if (subagent) conversations.addSubagent(host.id, result.session, subagent);
      return {};
    },

    "review.end"({ session }, host) {
      conversations.endTurn(host.id, session);
      results.endTurn(host.id, session);
      return {};
    },
  };

  return {
    handlers,
    forgetOld(now) {
      results.forgetOld();
      for (const digest of [...store.profiles.all().keys()].slice(0, -MAX_PROFILES)) store.profiles.delete(digest);
      for (const [key, { at }] of store.conversations.all())
        if (at < now - REMEMBER_FOR) store.conversations.delete(key);
    },
  };
}
