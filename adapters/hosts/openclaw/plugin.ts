// The OpenClaw plugin. If `register` throws, OpenClaw runs on unguarded, so it only subscribes and checks nothing itself.
import { messageOf } from "../../../core/base/errors.ts";
import { setAdapterFolder } from "../shared/own-code.ts";
import { DEFAULT_DEADLINE_SEC } from "../shared/review-call.ts";
import { RECORD_TIMEOUT_MS, reviewSession } from "../shared/review-session.ts";
import { type Api, type HookContext, type HookEvent, isSubagent, sessionOf } from "./api.ts";
import { skillsNamedIn } from "./skills.ts";
import { remember, state } from "./state.ts";
import { createSteering } from "./steering.ts";
import { createToolCalls } from "./tool-calls.ts";

/** OpenClaw blocks a run whose hook takes longer. This leaves time for a slow gateway, and for a snapshot to give up. */
const RUN_START_TIMEOUT_MS = 90_000;

const { runs, sessions, prompts, activeRuns, unrecorded } = state;

const isFromPerson = ({ trigger, inputProvenance }: HookContext) =>
  trigger === "user" && (inputProvenance?.kind ?? "external_user") === "external_user";
/** Whether OpenClaw can show this run's user a prompt. It cannot for a schedule, a sub-agent or its command line. */
const hasPrompt = (context: HookContext) =>
  context.trigger === "user" && !isSubagent(context) && context.messageProvider !== undefined;

function register(api: Api): void {
  if (api.rootDir) setAdapterFolder(api.rootDir);
  const { credential = "", deadline_sec = DEFAULT_DEADLINE_SEC, settings_file } = api.pluginConfig ?? {};
  const review = (session: string) => reviewSession(session, { credential, deadline_sec, settings_file });
  const warn = (error: unknown) => api.logger?.warn(`Skillguard: ${messageOf(error)}`);
  const steering = createSteering((session, text) => review(session).recordTurn({ origin: "user", text }));
  const { onToolCall, onToolResult } = createToolCalls(api, { review, steering, warn });

  api.on("before_prompt_build", onPromptBuild);
  api.on("before_agent_run", onRunStart, { timeoutMs: RUN_START_TIMEOUT_MS });
  api.on("message_received", steering.onMessageReceived);
  api.on("before_message_write", steering.onMessageWrite);
  api.on("subagent_spawned", onSubagentSpawned);
  api.on("before_tool_call", onToolCall, { timeoutMs: deadline_sec * 1000 + 2 * RECORD_TIMEOUT_MS });
  api.on("after_tool_call", onToolResult);
  api.on("agent_end", onRunEnd);

  /** Keeps the prompt as it was sent. By the next hook, other plugins have added text that no user asked for. */
  function onPromptBuild({ prompt }: HookEvent, { runId }: HookContext): void {
    if (runId && prompt !== undefined) remember(prompts, runId, prompt);
  }

  /**
   * Records the turn and saves the workspace. If the turn cannot be recorded the run still starts, and each of its tool
   * calls is blocked with the reason.
   */
  async function onRunStart(event: HookEvent, context: HookContext) {
    const { runId = "" } = context;
    const prompt = prompts.get(runId) ?? event.prompt ?? "";
    prompts.delete(runId);
    const run = await recordTurn(prompt, event, context).then(
      () => ({ workspace: context.workspaceDir, hasPrompt: hasPrompt(context) }),
      (error) => ({ error: messageOf(error) }),
    );
    remember(runs, runId, run);
    if ("workspace" in run && context.sessionKey && !isSubagent(context)) {
      const sender = { id: event.senderId ?? context.senderId, service: context.messageProvider };
      const owner = isFromPerson(context) ? sender : undefined;
      remember(activeRuns, context.sessionKey, { runId, session: sessionOf(context), owner, lastMessage: prompt });
    }
    return { outcome: "pass" };
  }

  async function recordTurn(prompt: string, { senderIsOwner }: HookEvent, context: HookContext): Promise<void> {
    const { trigger, inputProvenance, workspaceDir } = context;
    const session = sessionOf(context);
    // A sub-agent's task arrives looking just like a person's message.
    if (isSubagent(context) || (trigger === "user" && inputProvenance?.kind === "inter_session")) return;
    const isPerson = isFromPerson(context);
    if (isPerson && senderIsOwner !== true)
      throw new Error("this turn was begun by someone who is not OpenClaw's owner (see its commands.ownerAllowFrom)");

    await steering.flush(session);
    const { observing } = await review(session).recordTurn(
      isPerson ? { origin: "user", text: prompt } : { origin: "schedule" },
    );
    // A message that even a working gateway refuses must not block the conversation for good.
    unrecorded.delete(session);
    if (observing) warn("OBSERVE MODE: tool calls are recorded, and none is blocked");
    for (const folder of skillsNamedIn(prompt, api, context)) await review(session).recordSkill(folder);
    const failure = workspaceDir && (await review(session).saveWorkspace(workspaceDir));
    if (failure) warn(failure);
  }

  async function onSubagentSpawned(event: HookEvent, context: HookContext): Promise<void> {
    const child = event.childSessionKey ?? context.childSessionKey;
    const parentKey = context.requesterSessionKey;
    const parent = parentKey && (sessions.get(parentKey) ?? parentKey);
    if (child && parent) await review(child).recordTurn({ origin: "subagent", parent }).catch(warn);
  }

  async function onRunEnd(_: HookEvent, context: HookContext): Promise<void> {
    const { sessionKey = "", runId } = context;
    if (activeRuns.get(sessionKey)?.runId === runId) activeRuns.delete(sessionKey);
    await steering.flush(sessionOf(context));
    await review(sessionOf(context)).endTurn().catch(warn);
  }
}

export default { id: "skillguard", name: "Skillguard", register };
