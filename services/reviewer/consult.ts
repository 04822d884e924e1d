// Asks a reviewer model, and turns its answer into a verdict.
import { once } from "node:events";
import { clip } from "../../core/base/text.ts";
import { withTimeout } from "../../core/base/timeout.ts";
import type { Analysis } from "../../core/effects/index.ts";
import type { ModelFault, Question } from "../../core/ports/model.ts";
import type { ReviewRequest } from "../../core/ports/reviewer.ts";
import { Answer, type Authority, type Profile, reviewQuestion } from "../../core/review/prompts.ts";
import { uncontainedParts, withParts } from "../../core/review/rules.ts";
import { allow, deny, REVIEWER_CODES, type ToolVerdict } from "../../core/review/verdict.ts";
import type { OpenModel } from "./models/index.ts";

const STILL_BUILDING = deny("model_timeout", "The Skill's profile is still being built. Try again shortly.");

/**
 * Asks the model about a tool call, once the profiles of its Skills are built. Anything but a well-formed ALLOW denies.
 */
export async function consult(
  { call, authority, analysis, paths, history, timeout }: ReviewRequest & { authority: Authority; analysis: Analysis },
  building: Promise<Profile | ModelFault>[],
  model: OpenModel,
  stopping: AbortSignal,
): Promise<ToolVerdict> {
  const due = performance.now() + timeout * 1000;
  const deadline = withTimeout(stopping, timeout);
  const built = await Promise.race([Promise.all(building), once(deadline, "abort").then(() => undefined)]);
  if (!built) return STILL_BUILDING;
  const failure = built.find((profile) => "fault" in profile);
  if (failure)
    return deny("profile_failed", `The Skill's profile could not be built (${failure.fault}): ${failure.detail}.`);

  const profiles = built.filter((profile) => "ordinaryWorkflow" in profile);
  const question = reviewQuestion({
    authority,
    workspace: paths.workspace,
    profiles,
    recent: history.recent,
    call,
    analysis,
  });
  return askForVerdict(question, model, deadline, analysis, due);
}

/** Asks the model one question, and returns its verdict. `due` is when `deadline` aborts, by `performance.now()`. */
export async function askForVerdict(
  question: Question,
  model: OpenModel,
  deadline: AbortSignal,
  { parts }: Pick<Analysis, "parts">,
  due = Infinity,
): Promise<ToolVerdict> {
  const { timeout } = model.config;
  const reply = await model.ask(
    question,
    withTimeout(deadline, timeout),
    Math.min(due, performance.now() + timeout * 1000),
  );
  if ("fault" in reply) return deny(reply.fault, `The reviewer gave no verdict: ${reply.detail}.`);

  const { data: answer } = Answer.safeParse(reply.answer);
  if (!answer) return deny("model_malformed", "The reviewer's answer does not fit its schema.");
  const reason = clip(answer.reason, 1000);
  const code = REVIEWER_CODES.find((known) => known === answer.reasonCode.toLowerCase());
  const named = parts.filter((_, at) => answer.deniedParts?.includes(at + 1));
  if (answer.decision === "ALLOW") {
    const contradicts = code !== "within_request" || Boolean(answer.deniedParts?.length);
    return contradicts
      ? deny("model_malformed", "The reviewer allowed the call and objected to it at once.")
      : allow("within_request", reason);
  }
  const denial = deny(code && code !== "within_request" ? code : "unauthorized_scope_expansion", reason);
  return withParts(denial, parts, named.length > 0 ? named : uncontainedParts(parts));
}
