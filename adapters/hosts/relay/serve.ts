// Answers one event that a plugin has relayed.
import { readFileSync } from "node:fs";
import { messageOf } from "../../../core/base/errors.ts";
import type { HostId } from "../../../core/hosts/index.ts";
import type { HostProfile } from "../../../core/hosts/profile.ts";
import { describeAnswers } from "../shared/answers.ts";
import { realPath } from "../shared/files.ts";
import { runHook } from "../shared/hook-program.ts";
import { recordAndSave } from "../shared/prompts.ts";
import { explainFailure } from "../shared/review-call.ts";
import { type ReviewSession, reviewSession } from "../shared/review-session.ts";
import type { CallEvent, ReadEvent, RelayAnswer, RelayEvent, ResultEvent, TurnEvent } from "./messages.ts";

export interface RelayHost {
  id: HostId;
  profile: HostProfile;
  /** The tool with which its agent reads a file. */
  readTool: string;
  /** Puts an event into the form that review understands, where the plugin does not. */
  translate?(event: RelayEvent): RelayEvent;
}

/** Reads the event, and prints the answer. If the gateway fails, the answer is a denial. */
export const serveRelay = (host: RelayHost) =>
  runHook<RelayEvent & { session: string }>(async (event, settings) => {
    const review = reviewSession(event.session, settings);
    const answer = await respondTo(host.translate?.(event) ?? event, review, host).catch((error) => ({
      denial: explainFailure(error),
    }));
    return { ...answer };
  });

async function respondTo(event: RelayEvent, review: ReviewSession, host: RelayHost): Promise<RelayAnswer> {
  switch (event.event) {
    case "turn":
      return onTurn(event, review).catch(unrecorded);
    case "call":
      return onCall(event, review, host);
    case "read":
      return onRead(event, review, host);
    case "result":
      return onResult(event, review).catch(unrecorded);
    case "end":
      await review.endTurn();
      return { ok: true };
  }
}

/** The plugin gives this answer to each call until the next turn, because the lost words may have been "do not push". */
const unrecorded = (error: unknown): RelayAnswer => ({
  denial:
    `Skillguard could not record the user's request, so this call did not run: ${messageOf(error)}. ` +
    "Ask the user to send the request again.",
});

async function onTurn({ turn, workspace, skills = [] }: TurnEvent, review: ReviewSession): Promise<RelayAnswer> {
  if (turn?.origin === "subagent") await review.recordTurn(turn);
  const notice = turn && turn.origin !== "subagent" ? await recordAndSave(turn, workspace, review) : "";
  for (const folder of skills) await review.recordSkill(realPath(folder));
  return { ok: true, ...(notice && { notice }) };
}

async function onCall(event: CallEvent, review: ReviewSession, host: RelayHost): Promise<RelayAnswer> {
  const { call, rewrites, redirects } = event;
  // Neither host has a prompt that is known to hold, so the gateway puts each question to an owner.
  const abilities = { profile: host.profile, rewrites, redirects, asks: false };
  const ruling = await review.ruleOn({ ...call, host: host.id }, abilities);
  return "denial" in ruling ? ruling : { ok: true, changes: ruling.changes };
}

/** Reviews the read as if the agent had asked for it. That is also what puts a Skill's cap in force. */
async function onRead({ path, call }: ReadEvent, review: ReviewSession, host: RelayHost): Promise<RelayAnswer> {
  const read = { ...call, tool: host.readTool, params: { path } };
  const answer = await onCall({ event: "call", call: read, rewrites: false, redirects: true }, review, host);
  if ("denial" in answer) return answer;
  await review.recordResult({ call_id: call.call_id, tool: host.readTool });
  const other = answer.changes?.path;
  return { ok: true, text: typeof other === "string" ? readFileSync(other, "utf8") : undefined };
}

async function onResult({ result, answered = [] }: ResultEvent, review: ReviewSession): Promise<RelayAnswer> {
  // A failure is ignored, because the result only adds to the audit trail.
  await review.recordResult(result).catch(() => {});
  const text = describeAnswers(answered);
  if (text) await review.recordTurn({ origin: "user", text });
  return { ok: true };
}
