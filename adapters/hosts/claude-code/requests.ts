// Tells apart what a person said from the other text that Claude Code puts in the user's place.
import { isObject, readPath } from "../../../core/base/json.ts";
import { describeAnswers } from "../shared/answers.ts";
import type { HookInput } from "./input.ts";

/** How Claude Code wraps the text that it, or another agent, puts in the user's place. */
const NOT_TYPED =
  /^\s*<(task-notification|system-reminder|teammate-message|cross-session-message|channel|local-command-\w+)\b/;
/** Half of the room for requests, so that a long plan does not push out what the user typed. */
const MAX_PLAN_CHARACTERS = 8000;

/** Returns nothing for a prompt that continues the turn before it, such as a sub-agent's report. */
export function originOfPrompt({ source = "user", agent_id, prompt = "" }: HookInput): "user" | "schedule" | undefined {
  if (agent_id) return undefined;
  if (source === "loop_wakeup" || source === "schedule_wakeup") return "schedule";
  return (source === "user" || source === "sdk") && !NOT_TYPED.test(prompt) ? "user" : undefined;
}

/** Whether an agent has filled in the fields of its question in which Claude Code reports the user's answer. */
export const answersItself = ({ tool_name, tool_input = {} }: HookInput) =>
  tool_name === "AskUserQuestion" &&
  [tool_input.answers, tool_input.annotations, tool_input.response].some(
    (field) => Object.keys(field ?? {}).length > 0,
  );

/** What the user decided in a call that has ended: the answers to its questions, or the approval of its plan. */
export function decisionIn({ tool_name, tool_response: response, agent_id }: HookInput): string | undefined {
  if (!isObject(response)) return undefined;
  if (tool_name === "ExitPlanMode") {
    // A sub-agent's plan is approved by the agent that leads it.
    const { plan, isAgent, awaitingLeaderApproval } = response;
    if (typeof plan !== "string" || agent_id || isAgent || awaitingLeaderApproval) return undefined;
    return `The user approved this plan, which the agent wrote:\n${plan.slice(0, MAX_PLAN_CHARACTERS)}`;
  }
  // With afkTimeoutMs, Claude Code has answered for a user who was away.
  if (tool_name !== "AskUserQuestion" || response.afkTimeoutMs !== undefined) return undefined;
  const answers = Object.entries(isObject(response.answers) ? response.answers : {}).flatMap(([question, answer]) => {
    const note = (key: string) => readPath(response, ["annotations", question, key]);
    return note("unanswered") ? [] : [{ question, answers: [answer, note("notes")] }];
  });
  const typed = typeof response.response === "string" ? response.response : "";
  return [describeAnswers(answers), typed].filter(Boolean).join("\n") || undefined;
}
