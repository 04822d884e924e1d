// The OpenClaw plugin. If `register` throws, OpenClaw runs on unguarded, so it only subscribes and checks nothing itself.
import { join } from "node:path";
import { messageOf } from "../../../core/base/errors.ts";
import { CODE_MODE_TOOL } from "../../../core/hosts/openclaw.ts";
import { gatewayAt } from "../shared/gateway.ts";
import { reviewToolCall } from "../shared/review-call.ts";
import { type Api, type Context, type Event, isSubagent, sessionOf } from "./api.ts";
import { keep, memory } from "./state.ts";
import { skillsNamedIn, workspaceMounts } from "./skills.ts";
import { configFile, stateDir } from "./settings.ts";
import { createSteering } from "./steering.ts";

const DEADLINE_SEC = 90;
const BRIEF_MS = 10_000;

const { runs, sessions, prompts, passed, activeRuns, unrecorded } = memory;

const callKey = ({ runId }: Context, call_id: string, tool: string) => `${runId} ${call_id} ${tool}`;
const toolOf = ({ toolName = "", toolKind }: Event) => (toolKind === "code_mode_exec" ? CODE_MODE_TOOL : toolName);
const isFromPerson = ({ trigger, inputProvenance }: Context) =>
  trigger === "user" && (inputProvenance?.kind ?? "external_user") === "external_user";
const unreviewed = (trouble: string) => ({
  block: true,
  blockReason: `Skillguard could not review this call: ${trouble}. Tell the user.`,
});

function register(api: Api): void {
  const { credential = "", deadline_sec = DEADLINE_SEC, settings_file } = api.pluginConfig ?? {};
  const call = gatewayAt(credential);
  const soon = () => AbortSignal.timeout(BRIEF_MS);
  const warn = (error: unknown) => api.logger?.warn(`Skillguard: ${messageOf(error)}`);
  const steering = createSteering((session, text) => call("review.turn", { session, origin: "user", text }, soon()));

  async function beginTurn({ prompt = "", senderIsOwner }: Event, context: Context): Promise<void> {
    const { trigger, inputProvenance } = context;
    const session = sessionOf(context);
    // A sub-agent's task arrives looking just like a person's message.
    if (isSubagent(context) || (trigger === "user" && inputProvenance?.kind === "inter_session")) return;
    const isPerson = isFromPerson(context);
    if (isPerson && senderIsOwner !== true)
      throw new Error("this turn was begun by someone who is not OpenClaw's owner (see its commands.ownerAllowFrom)");

    await steering.flush(session);
    const { observing } = await call(
      "review.turn",
      isPerson ? { session, origin: "user", text: prompt } : { session, origin: "schedule" },
      soon(),
    );
    // A message that even a working gateway refuses must not block the conversation for good.
    unrecorded.delete(session);
    if (observing) warn("OBSERVE MODE: tool calls are recorded, and none is blocked");
    for (const folder of skillsNamedIn(prompt, api, context)) await call("review.skill", { session, folder }, soon());
  }

  api.on(
    "before_tool_call",
    async (event, context) => {
      const { toolCallId: call_id = "unnamed", params = {} } = event;
      const tool = toolOf(event);
      const key = callKey(context, call_id, event.toolName ?? "");
      if (tool === "tool_call") return keep(passed, key, "wrapper");
      const { workspace, trouble = "the plugin did not see this turn begin; it needs hooks.allowConversationAccess" } =
        runs.get(context.runId ?? "") ?? {};
      if (!workspace) return unreviewed(trouble);
      const session = sessionOf(context);
      keep(sessions, context.sessionKey ?? session, session);
      if ((await steering.flush(session)).length > 0)
        return unreviewed("the user's latest message could not be recorded");

      const places = {
        workspace,
        mounts: workspaceMounts(api, context, params),
        guarded: [configFile(), join(stateDir(), "extensions")],
      };
      const blockReason = await reviewToolCall(
        { host: "openclaw", session, call_id, tool, params, ...places },
        { credential, deadline_sec, settings_file },
      );
      return blockReason ? { block: true, blockReason } : keep(passed, key, { reviewedAs: tool });
    },
    { timeoutMs: deadline_sec * 1000 + 2 * BRIEF_MS },
  );

  // By the next hook the prompt also holds what other plugins add, such as recalled memories, which no user asked for.
  api.on("before_prompt_build", ({ prompt }, { runId }) => {
    if (runId && prompt !== undefined) keep(prompts, runId, prompt);
  });

  api.on("before_agent_run", async (event, context) => {
    const { runId = "" } = context;
    const prompt = prompts.get(runId) ?? event.prompt;
    prompts.delete(runId);
    const run = await beginTurn({ ...event, prompt }, context).then(
      () => ({ workspace: context.workspaceDir }),
      (error) => ({ trouble: messageOf(error) }),
    );
    keep(runs, runId, run);
    if ("workspace" in run && context.sessionKey && !isSubagent(context)) {
      const sender = { id: event.senderId ?? context.senderId, service: context.messageProvider };
      const owner = isFromPerson(context) ? sender : undefined;
      keep(activeRuns, context.sessionKey, { runId, session: sessionOf(context), owner, lastHeard: prompt ?? "" });
    }
    return { outcome: "pass" };
  });

  api.on("message_received", steering.onMessageReceived);
  api.on("before_message_write", steering.onMessageWrite);

  api.on("subagent_spawned", async (event, context) => {
    const [session, parentKey] = [event.childSessionKey ?? context.childSessionKey, context.requesterSessionKey];
    const parent = parentKey && (sessions.get(parentKey) ?? parentKey);
    if (session && parent) await call("review.turn", { session, origin: "subagent", parent }, soon()).catch(warn);
  });

  api.on("after_tool_call", async (event, context) => {
    const { toolName = "", toolCallId: call_id = "unnamed", error } = event;
    const key = callKey(context, call_id, toolName);
    const passedAs = passed.get(key);
    passed.delete(key);
    // OpenClaw also reports, as failures, calls that never began: blocked ones, unknown tools and invalid parameters.
    if (passedAs === "wrapper" || (error && !passedAs)) return;
    if (toolName === "ask_user") steering.onAnswer(event, context);
    const result = {
      session: sessionOf(context),
      call_id,
      tool: passedAs?.reviewedAs ?? toolName,
      failed: Boolean(error),
    };
    await call("review.result", result, soon()).catch(warn);
  });

  api.on("agent_end", async (_, context) => {
    const { sessionKey = "", runId } = context;
    if (activeRuns.get(sessionKey)?.runId === runId) activeRuns.delete(sessionKey);
    await steering.flush(sessionOf(context));
    await call("review.end", { session: sessionOf(context) }, soon()).catch(warn);
  });
}

export default { id: "skillguard", name: "Skillguard", register };
