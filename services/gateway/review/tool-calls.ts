// Answers `review.call`: whether a tool call may run, and in what sandbox.
// The reviewer gives the verdict. This file keeps what the reviewer needs between calls, and writes the audit trail.

import { canonical } from "../../../core/base/json.ts";
import type { Seconds } from "../../../core/base/time.ts";
import { serversOf } from "../../../core/config/servers.ts";
import type { Effect } from "../../../core/effects/effect.ts";
import type { Need, Reviewer, ReviewRequest, ReviewResult } from "../../../core/ports/reviewer.ts";
import type { Handlers, Parsed } from "../../../core/protocol/operations/index.ts";
import { preview, remember } from "../../../core/review/history.ts";
import { shellCallOf } from "../../../core/review/shell-call.ts";
import { confines, type ToolVerdict } from "../../../core/review/verdict.ts";
import type { HeldCalls } from "../approvals/tool-calls.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { SkillRegistry } from "../skills/registry.ts";
import type { Conversations } from "./conversations.ts";
import type { Results } from "./results.ts";
import type { Tickets } from "./tickets.ts";

const MAX_RECORDED_EFFECTS = 50;
/** How long a call waits for an owner who has not asked for holds, and so may not be watching. */
const UNEXPECTED_HOLD_WAIT: Seconds = 20;

const asRecorded = ({ kind, target, zone, sweeping }: Effect): Effect => ({ kind, target, zone, sweeping });

interface Deps {
  reviewer: Pick<Reviewer, "review">;
  skills: Pick<SkillRegistry, "find" | "accepted">;
  conversations: Conversations;
  results: Pick<Results, "open">;
  tickets: Pick<Tickets, "issue">;
  heldCalls: Pick<HeldCalls, "ask">;
  alerts: Pick<Alerts, "raise">;
  /** The home's folder, which no call may touch. */
  homeDir: string;
}

export function createToolCallReview(
  { journal, clock, config }: Pick<GatewayContext, "journal" | "clock" | "config">,
  { reviewer, skills, conversations, results, tickets, heldCalls, alerts, homeDir }: Deps,
): Handlers<"review.call"> {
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
      can: input.can ?? [],
      servers: serversOf(config()),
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
      accepted: skills.accepted(),
      timeout: Math.max(0, due - clock.monotonic()),
    };
  }

  /**
   * Reviews a call. A call that may run is reviewed again if what its verdict rested on changed in the meantime: the
   * user said "stop", or a parallel call made files.
   */
  async function reviewNow(
    host: string,
    input: Parsed<"review.call">,
    due: Seconds,
  ): Promise<{ needs: Need[] } | ReviewResult> {
    const basisOf = ({ authority, paths, history }: ReviewRequest) =>
      canonical([authority ?? null, paths.skills, history.flagged ?? [], history.made, history.newHosts ?? []]);
    const request = requestOf(host, input, due);
    const review = await reviewer.review(request, config().review);
    const mayRun = !("needs" in review) && review.verdict.decision !== "deny";
    return mayRun && basisOf(request) !== basisOf(requestOf(host, input, due)) ? reviewNow(host, input, due) : review;
  }

  /** Holds a call for an owner, if it needs consent that the host's own prompt is not going to get. */
  async function withOwnersAnswer(
    host: string,
    input: Parsed<"review.call">,
    review: ReviewResult,
  ): Promise<ReviewResult> {
    const ownerAnswers = config().review.without_model === "hold";
    const isAsk = review.verdict.decision === "ask";
    const isHeld = ownerAnswers ? isAsk || review.unjudged : isAsk && !input.can?.includes("ask");
    if (!isHeld) return review;
    const wait = ownerAnswers ? input.wait_sec : Math.min(input.wait_sec, UNEXPECTED_HOLD_WAIT);
    const answer = await heldCalls.ask(host, input, review, wait);
    const confined = answer.decision === "allow" ? review.verdict.confined : undefined;
    return { ...review, verdict: { ...answer, confined } };
  }

  /** Records a verdict. A call that may run is synced to disk before the host is told. */
  function commit(
    host: string,
    { session, call_id, tool, params }: Parsed<"review.call">,
    review: ReviewResult,
    seconds: Seconds,
    observed?: true,
  ): void {
    const { verdict, by, analysis } = review;
    const call = { tool, params };
    const mayRun = verdict.decision !== "deny" || observed === true;
    const effects = analysis.parts.flatMap((part) => part.effects).slice(0, MAX_RECORDED_EFFECTS);
    journal.write(mayRun ? "synced" : "lazy", () => {
      journal.record({
        kind: "review",
        actor: host,
        session,
        call_id,
        tool,
        params: preview(call, 2000),
        effects: effects.map(asRecorded),
        ...verdict,
        by,
        observed,
        removed: mayRun ? review.cleaned?.removed : undefined,
        seconds,
      });
      conversations.setHistory(host, session, remember(conversations.get(host, session).history, call, review, mayRun));
      if (mayRun) conversations.noteAuthored(host, call);
      if (by === "model") alertOnOutage(host, verdict);
      results.open({ host, session, call_id, tool }, mayRun ? "allowed" : "denied");
    });
  }

  /** Issues the ticket with which a shell call that may run gets its sandbox. */
  function ticketFor(host: string, input: Parsed<"review.call">, review: ReviewResult): string | undefined {
    const { session, call_id, tool } = input;
    const { verdict, confinement, widened } = review;
    const shell = shellCallOf({ tool, params: { ...input.params, ...review.cleaned?.params } }, input.host);
    if (verdict.decision === "deny" || !confinement || !shell) return undefined;
    return tickets.issue(shell.command, { call: { host, session, call_id, tool }, confinement, widened });
  }

  return {
    async "review.call"(input, { id: host }) {
      const began = clock.monotonic();
      conversations.noteActive(host, input.session);
      const judged = await reviewNow(host, input, began + input.wait_sec);
      if ("needs" in judged) return judged;

      if (isObserving()) {
        const verdict = { ...judged.verdict, confined: undefined };
        commit(host, input, { ...judged, verdict }, clock.monotonic() - began, true);
        return verdict.decision === "allow" ? verdict : { ...verdict, decision: "allow", would_deny: true };
      }
      const review = await withOwnersAnswer(host, input, judged);
      commit(host, input, review, clock.monotonic() - began);
      const confining = confines(input.can ?? [], config().review) || undefined;
      const { verdict, cleaned } = review;
      const changes =
        cleaned && verdict.decision !== "deny" ? { texts: cleaned.texts, params: cleaned.params } : undefined;
      return { ...verdict, ticket: ticketFor(host, input, review), confining, cleaned: changes };
    },
  };
}
