// Records what the user asked for: their prompts, their answers to questions, and the plans that they approved.
// Claude Code also puts other text in the user's place, and that text must give the agent no authority.
import { messageOf } from "../../../core/base/errors.ts";
import { isObject, readPath } from "../../../core/base/json.ts";
import { APPROVED_PLAN } from "../../../core/review/relayed.ts";
import { describeAnswers } from "../shared/answers.ts";
import { beginTurn } from "../shared/prompts.ts";
import type { ReviewSession, Turn } from "../shared/review-session.ts";
import { type HookInput, type HookOutput, workspaceOf } from "./input.ts";
import { startsSubagent } from "./tool-calls.ts";

/** How Claude Code wraps the text that it, or another agent, puts in the user's place. */
const NOT_TYPED =
  /^\s*<(task-notification|system-reminder|teammate-message|cross-session-message|channel|local-command-\w+)\b/;
/** Half of the room for requests, so that a long plan does not push out what the user typed. */
const MAX_PLAN_CHARACTERS = 8000;

/** Records the turn that a prompt begins, and saves the workspace. If the turn cannot be recorded, the prompt is blocked. */
export async function onPrompt(input: HookInput, session: ReviewSession): Promise<HookOutput> {
  const turn = turnBegunBy(input);
  return turn && beginTurn(turn, workspaceOf(input), session);
}

/** Records that a tool call has ended, and any decision that the user made in it. */
export async function onToolResult(input: HookInput, session: ReviewSession): Promise<HookOutput> {
  const { tool_name: tool = "", tool_use_id: call_id = "unnamed" } = input;
  const failed = input.hook_event_name !== "PostToolUse";
  const agentId = startsSubagent(tool) ? readPath(input.tool_response, ["agentId"]) : undefined;
  const subagent = typeof agentId === "string" ? agentId : undefined;
  const background = goesOnInBackground(input) || undefined;
  // A failure is ignored: the result only adds to the audit trail, and an error would be shown to the agent.
  await session.recordResult({ call_id, tool, failed, subagent, background }).catch(() => {});

  const text = failed ? undefined : userDecisionIn(input);
  if (text === undefined) return undefined;
  try {
    await session.recordTurn({ origin: "user", text });
    return undefined;
  } catch (error) {
    // The agent must stop, because a lost "no" would leave the wider request before it in force.
    const stopReason = `Skillguard could not record your answer: ${messageOf(error)} Say it again in a prompt.`;
    return { continue: false, stopReason };
  }
}

/** Whether a command is still running: the agent asked for that, the user pressed Ctrl+B, or it outlasted its timeout. */
const goesOnInBackground = ({ tool_name, tool_input, tool_response }: HookInput) =>
  tool_name === "Monitor" ||
  tool_input?.run_in_background === true ||
  readPath(tool_response, ["backgroundTaskId"]) !== undefined;

/** Returns undefined for a prompt that only continues the turn before it, such as a sub-agent's report. */
function turnBegunBy({ source = "user", agent_id, prompt = "" }: HookInput): Turn | undefined {
  if (agent_id) return undefined;
  if (source === "loop_wakeup" || source === "schedule_wakeup") return { origin: "schedule" };
  const isTyped = (source === "user" || source === "sdk") && !NOT_TYPED.test(prompt);
  return isTyped ? { origin: "user", text: prompt } : undefined;
}

/** Puts into words what the user decided in a call that has ended: the answers to its questions, or the approval of its plan. */
function userDecisionIn({ tool_name, tool_response: response, agent_id }: HookInput): string | undefined {
  if (!isObject(response)) return undefined;
  if (tool_name === "ExitPlanMode") {
    // A sub-agent's plan is approved by the agent that leads it.
    const { plan, isAgent, awaitingLeaderApproval } = response;
    if (typeof plan !== "string" || agent_id || isAgent || awaitingLeaderApproval) return undefined;
    return `${APPROVED_PLAN}\n${plan.slice(0, MAX_PLAN_CHARACTERS)}`;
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
