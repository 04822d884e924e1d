// Has each of OpenClaw's tool calls reviewed, confined or asked about, and reports how it ended.
import { join } from "node:path";
import { readPath } from "../../../core/base/json.ts";
import { CODE_MODE_TOOL, OPENCLAW } from "../../../core/hosts/openclaw.ts";
import { toolIn } from "../../../core/hosts/profile.ts";
import { realPath } from "../shared/files.ts";
import type { ReviewSession } from "../shared/review-session.ts";
import { type Api, type Approval, type CallAnswer, type HookContext, type HookEvent, sessionOf } from "./api.ts";
import { execRestriction } from "./exec-policy.ts";
import { containerView, workspaceMounts } from "./own-sandbox.ts";
import { configFile, stateDir } from "./settings.ts";
import { remember, state } from "./state.ts";
import type { Steering } from "./steering.ts";

const TURN_NOT_SEEN = "the plugin did not see this turn begin; it needs hooks.allowConversationAccess";
/** OpenClaw's limit on the text of an approval. */
const MAX_DESCRIPTION = 512;

const { runs, sessions, allowedCalls } = state;

const callKey = ({ toolCallId = "unnamed", toolName = "" }: HookEvent, { runId }: HookContext) =>
  `${runId} ${toolCallId} ${toolName}`;
const toolOf = ({ toolName = "", toolKind }: HookEvent) => (toolKind === "code_mode_exec" ? CODE_MODE_TOOL : toolName);
const blockUnreviewed = (why: string): CallAnswer => ({
  block: true,
  blockReason: `Skillguard could not review this call: ${why}. Tell the user.`,
});

interface Deps {
  review(session: string): ReviewSession;
  steering: Pick<Steering, "flush" | "onAnswer">;
  warn(problem: unknown): void;
}

export interface ToolCalls {
  onToolCall(event: HookEvent, context: HookContext): Promise<CallAnswer | undefined>;
  onToolResult(event: HookEvent, context: HookContext): Promise<void>;
}

export function createToolCalls(api: Api, { review, steering, warn }: Deps): ToolCalls {
  let lastRestriction: string | undefined;

  /** Whether OpenClaw's settings let a command be rewritten. If not, the log says why, once. */
  function mayRewrite(tool: string, { params = {} }: HookEvent, context: HookContext): boolean {
    const restriction = execRestriction(api, context, toolIn(OPENCLAW, tool)?.kind === "shell" ? params : {});
    if (restriction && restriction !== lastRestriction)
      warn(`commands are not confined, so only contained ones run without a question. OpenClaw has ${restriction}`);
    lastRestriction = restriction ?? lastRestriction;
    return restriction === undefined;
  }

  return {
    async onToolCall(event, context) {
      const { toolCallId: call_id = "unnamed", params = {} } = event;
      const tool = toolOf(event);
      const key = callKey(event, context);
      if (tool === "tool_call") return void remember(allowedCalls, key, "wrapper");
      const run = runs.get(context.runId ?? "");
      if (!run?.workspace) return blockUnreviewed(run?.error ?? TURN_NOT_SEEN);
      const { workspace } = run;
      const session = sessionOf(context);
      remember(sessions, context.sessionKey ?? session, session);
      if ((await steering.flush(session)).length > 0)
        return blockUnreviewed("the user's latest message could not be recorded");

      const mounts = workspaceMounts(api, context, params);
      const view = mounts.length > 0 ? containerView(mounts, realPath(workspace)) : undefined;
      const guarded = [configFile(), join(stateDir(), "extensions")];
      const ruling = await review(session).ruleOn(
        { host: "openclaw", call_id, tool, params, workspace, guarded, view },
        {
          profile: OPENCLAW,
          rewrites: !view && mayRewrite(tool, event, context),
          // A container cannot see the cleaned copies.
          redirects: !view,
          asks: run.hasPrompt === true,
          // With no sandbox, the question does not bound what a yes allows, so the user must see the command too.
          canShow: ({ reason, confined }) => fitsPrompt(confined ? reason : withCommand(reason, event)),
        },
      );
      if ("denial" in ruling) return { block: true, blockReason: ruling.denial };

      const { question, changes } = ruling;
      const expectResult = () => remember(allowedCalls, key, { reviewedAs: tool });
      if (question === undefined) {
        expectResult();
        return changes && { params: { ...params, ...changes } };
      }
      const requireApproval = approvalOf(question, event, (decision) => {
        if (decision === "allow-once") expectResult();
        // OpenClaw found nobody to ask, so this run's later questions go to an owner of the home.
        if (decision === "cancelled") run.hasPrompt = false;
      });
      return { params: { ...params, ...changes }, requireApproval };
    },

    async onToolResult(event, context) {
      const { toolName = "", toolCallId: call_id = "unnamed", error, result } = event;
      const key = callKey(event, context);
      const allowed = allowedCalls.get(key);
      allowedCalls.delete(key);
      // OpenClaw also reports, as failures, calls that never began: blocked or refused ones, unknown tools and invalid
      // parameters.
      if (allowed === "wrapper" || (error && !allowed)) return;
      // A command that could not start, as in a missing `workdir`, has not used its ticket and must not look unconfined.
      if (readPath(result, ["details", "failureKind"]) === "runtime-error") return;
      if (toolName === "ask_user") steering.onAnswer(event, context);
      const status = readPath(result, ["details", "status"]);
      const background = status === "running" || status === "approval-pending" || undefined;
      await review(sessionOf(context))
        .recordResult({ call_id, tool: allowed?.reviewedAs ?? toolName, failed: Boolean(error), background })
        .catch(warn);
    },
  };
}

const fitsPrompt = (text: string) => text.length <= MAX_DESCRIPTION;

const withCommand = (question: string, { params }: HookEvent) =>
  typeof params?.command === "string" ? `${question}\nThe command: ${params.command}` : question;

/** Builds OpenClaw's prompt. It shows no parameters, so the command follows the question if all of it fits. */
function approvalOf(question: string, event: HookEvent, onResolution: Approval["onResolution"]): Approval {
  const whole = withCommand(question, event);
  return {
    title: `Skillguard: allow this ${event.toolName} call?`.slice(0, 80),
    description: fitsPrompt(whole) ? whole : question,
    // A lasting yes is a standing rule, which only an owner of the home can write.
    allowedDecisions: ["allow-once", "deny"],
    timeoutReason: "The user did not answer Skillguard's question, so this call did not run. Go on without it.",
    onResolution,
  };
}
