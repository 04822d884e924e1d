import { randomUUID } from "node:crypto";
import { messageOf } from "../../../core/base/errors.ts";
import { readPath } from "../../../core/base/json.ts";
import { BUNDLED_SKILLS } from "../../../core/hosts/claude-code.ts";
import { lookAt, realPath } from "../shared/files.ts";
import { gatewayAt } from "../shared/gateway.ts";
import { type HostSettings, type Proposal, reviewToolCall } from "../shared/review-call.ts";
import { proposalFor } from "./proposal.ts";
import { skillFoldersOf } from "./definitions.ts";
import type { HookInput } from "./input.ts";
import { answersItself, decisionIn, originOfPrompt } from "./requests.ts";

/** For what needs no model. Claude Code gives a prompt's hook 30 s. */
const BRIEF_MS = 10_000;
/** Text with none of these has no marked shell and no hooks. A backslash could spell `hooks` in YAML. */
const MAY_RUN_COMMANDS = /!`|```!|hooks|mcpServers|\\/;
const BUILT_IN_SOURCES = ["builtin", "bundled"];

/** What to print for one event. Passing is silence, because `allow` would skip Claude Code's own permission prompt. */
export async function respondTo(input: HookInput, settings: HostSettings): Promise<object | undefined> {
  const { hook_event_name: event, session_id: session, tool_name: tool = "", tool_input: params = {} } = input;
  const call = gatewayAt(settings.credential);
  const soon = () => AbortSignal.timeout(Math.min(BRIEF_MS, settings.deadline_sec * 1000));

  const denial = (permissionDecisionReason: string) => ({
    hookSpecificOutput: { hookEventName: event, permissionDecision: "deny", permissionDecisionReason },
  });

  async function noteSkills({ loads = [] }: Proposal): Promise<void> {
    for (const folder of skillFoldersOf(loads))
      await call("review.skill", { session, folder: realPath(folder) }, soon());
  }

  async function onToolCall() {
    if (answersItself(input)) return denial("Only the user answers a question. Ask it again without the answers.");
    const proposal = proposalFor(input, tool, params);
    const objection = await reviewToolCall(proposal, settings);
    if (objection) return denial(objection);
    await noteSkills(proposal);
    return undefined;
  }

  /** Reviews what Claude Code runs with no tool call. No later event reports on it, so the record is closed here. */
  async function reviewUnreported(proposal: Proposal): Promise<string | undefined> {
    const objection = await reviewToolCall(proposal, settings);
    const { session, call_id, tool } = proposal;
    if (!objection) await call("review.result", { session, call_id, tool }, soon());
    return objection;
  }

  /**
   * Claude Code expands `/name` before it submits the prompt, so the request is not on record yet, and the event does not
   * say who sent it. The command gets a conversation of its own, in which it is the request. The session gains no authority.
   */
  async function reviewSlashCommand(proposal: Proposal): Promise<string | undefined> {
    const own = { session: `${session}/command-${randomUUID()}` };
    const text = input.prompt ?? `/${input.command_name}`;
    await call("review.turn", { ...own, origin: "user", text }, soon());
    const objection = await reviewUnreported({ ...proposal, ...own });
    await call("review.end", own, soon());
    return objection;
  }

  async function reviewExpansion() {
    const { command_name: skill = "", command_args: args = "", command_source = "" } = input;
    // An MCP server's prompt is only text.
    if (input.expansion_type === "mcp_prompt" || BUILT_IN_SOURCES.includes(command_source)) return undefined;
    const proposal = proposalFor(input, "Skill", { skill, args });
    const texts = (proposal.loads ?? []).map((file) => lookAt(file, true).text);
    const isOnlyText =
      texts.length === 0
        ? BUNDLED_SKILLS.includes(skill)
        : texts.every((text) => text !== undefined && !MAY_RUN_COMMANDS.test(text + args));
    const reason = isOnlyText ? undefined : await (input.agent_id ? reviewUnreported : reviewSlashCommand)(proposal);
    if (reason) return { decision: "block", reason };
    await noteSkills(proposal);
    return undefined;
  }

  /** Newer versions also report each of a Skill's shell commands, exactly as it is about to run. */
  async function reviewSkillCommand() {
    const { readable } = proposalFor(input, "Skill", { skill: input.command_name ?? "" });
    const proposal = { ...proposalFor(input, tool, params), readable };
    const objection = await (input.invoked_by === "user" ? reviewSlashCommand : reviewUnreported)(proposal);
    return objection ? denial(objection) : undefined;
  }

  async function recordPrompt() {
    const origin = originOfPrompt(input);
    if (!origin) return undefined;
    try {
      const turn = origin === "user" ? { session, origin, text: input.prompt ?? "" } : { session, origin };
      const { observing, ignored } = await call("review.turn", turn, soon());
      if (ignored)
        return { systemMessage: "The agent wrote these words earlier, so Skillguard takes no authority from them." };
      return observing
        ? { systemMessage: "Skillguard is in OBSERVE MODE: it records tool calls and blocks none." }
        : undefined;
    } catch (error) {
      // Otherwise "stop, do not push" would be lost, and the calls that follow be judged by the request before it.
      return { decision: "block", reason: `Skillguard could not record this request: ${messageOf(error)}` };
    }
  }

  async function recordResult() {
    const failed = event !== "PostToolUse";
    const agentId = tool === "Agent" || tool === "Task" ? readPath(input.tool_response, ["agentId"]) : undefined;
    const subagent = typeof agentId === "string" ? agentId : undefined;
    // This only adds to the record. An error from it would be shown to the agent.
    const call_id = input.tool_use_id ?? "unnamed";
    await call("review.result", { session, call_id, tool, failed, subagent }, soon()).catch(() => {});

    const text = failed ? undefined : decisionIn(input);
    if (text === undefined) return undefined;
    return call("review.turn", { session, origin: "user", text }, soon()).then(
      () => undefined,
      // A lost "no" would leave the wider request before it in force.
      (error) => ({
        continue: false,
        stopReason: `Skillguard could not record your answer: ${messageOf(error)} Say it again in a prompt.`,
      }),
    );
  }

  switch (event) {
    case "PreToolUse":
      return onToolCall();
    case "UserPromptSubmit":
      return recordPrompt();
    case "UserPromptExpansion":
      return reviewExpansion();
    case "PreSkillShellCommand":
      return reviewSkillCommand();
    case "PostToolUse":
    case "PostToolUseFailure":
      return recordResult();
    case "Stop":
      // An error here would keep the agent from stopping.
      await call("review.end", { session }, soon()).catch(() => {});
      return undefined;
    default:
      throw new Error(`it does not know the event ${event}`);
  }
}
