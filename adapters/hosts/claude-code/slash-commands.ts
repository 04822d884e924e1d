// Reviews what Claude Code runs with no tool call: the shell commands and hooks of a Skill or a slash command.
import { randomUUID } from "node:crypto";
import { BUNDLED_SKILLS } from "../../../core/hosts/claude-code.ts";
import { lookAt } from "../shared/files.ts";
import type { ReviewSession, ToolCall } from "../shared/review-session.ts";
import { deny, type HookInput, type HookOutput } from "./input.ts";
import { describeCall, recordLoadedSkills } from "./tool-calls.ts";

/** Text that matches none of these has no marked shell command and no hooks. A backslash could spell `hooks` in YAML. */
const MAY_RUN_COMMANDS = /!`|```!|hooks|mcpServers|\\/;
const BUILT_IN_SOURCES = ["builtin", "bundled"];

type OpenSession = (id: string) => ReviewSession;

/** Reviews a `/name` that Claude Code is about to expand, unless its definition is only text and needs no cleaning. */
export async function onExpansion(input: HookInput, openSession: OpenSession): Promise<HookOutput> {
  const { command_name: skill = "", command_args: args = "", command_source = "" } = input;
  // An MCP server's prompt is only text.
  if (input.expansion_type === "mcp_prompt" || BUILT_IN_SOURCES.includes(command_source)) return undefined;
  const session = openSession(input.session_id);
  const call = await describeCall(input, "Skill", { skill, args });
  const review = () => (input.agent_id ? reviewAndRecord(call, session) : reviewTyped(call, input, openSession));
  const runsNothing = isOnlyText(skill, args, call.loads ?? []);
  let denial = runsNothing ? undefined : await review();
  // No hook can change the text of an expansion, so a Skill that needs cleaning is refused.
  if (!denial && (await recordLoadedSkills(call, session)) && runsNothing) denial = await review();
  return denial ? { decision: "block", reason: denial } : undefined;
}

/**
 * Reviews one of a Skill's shell commands, exactly as it is about to run. Only newer versions send this event.
 * It takes no rewrite and shows no prompt, so the command runs unconfined, and only if it is contained.
 */
export async function onSkillShellCommand(input: HookInput, openSession: OpenSession): Promise<HookOutput> {
  const { readable } = await describeCall(input, "Skill", { skill: input.command_name ?? "" });
  const call = { ...(await describeCall(input, input.tool_name ?? "", input.tool_input ?? {})), readable };
  const denial = await (input.invoked_by === "user"
    ? reviewTyped(call, input, openSession)
    : reviewAndRecord(call, openSession(input.session_id)));
  return denial ? deny(input, denial) : undefined;
}

function isOnlyText(skill: string, args: string, definitions: string[]): boolean {
  if (definitions.length === 0) return BUNDLED_SKILLS.includes(skill);
  return definitions
    .map((file) => lookAt(file, true).text)
    .every((text) => text !== undefined && !MAY_RUN_COMMANDS.test(text + args));
}

/** Reviews a call and, if it is allowed, records its result at once, because no later event will report on it. */
async function reviewAndRecord(call: ToolCall, session: ReviewSession): Promise<string | undefined> {
  const denial = await session.reviewCall(call);
  if (!denial) await session.recordResult({ call_id: call.call_id, tool: call.tool });
  return denial;
}

/**
 * Reviews a typed command in a conversation of its own, where the command is the request. Claude Code expands `/name`
 * before it submits the prompt, so no request is recorded yet. The event does not say who sent the command, so the real
 * conversation must gain no authority from it.
 */
async function reviewTyped(call: ToolCall, input: HookInput, openSession: OpenSession): Promise<string | undefined> {
  const session = openSession(`${input.session_id}/command-${randomUUID()}`);
  await session.recordTurn({ origin: "user", text: input.prompt ?? `/${input.command_name}` });
  const denial = await reviewAndRecord(call, session);
  await session.endTurn();
  return denial;
}
