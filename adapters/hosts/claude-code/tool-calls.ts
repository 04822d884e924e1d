// Describes a tool call of Claude Code to the gateway, and has it reviewed.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { JsonObject } from "../../../core/base/json.ts";
import { CLAUDE_CODE, projectDataFolder } from "../../../core/hosts/claude-code.ts";
import { isInstructions } from "../../../core/review/instructions.ts";
import { ancestorsOf, realPath } from "../shared/files.ts";
import type { ReviewSession, ToolCall } from "../shared/review-session.ts";
import type { Project } from "./definitions.ts";
import { configDir } from "./folders.ts";
import { answer, deny, type HookInput, type HookOutput, workspaceOf } from "./input.ts";
import { ownSandboxIn, settingsInForce } from "./settings-in-force.ts";

/** The permission modes in which a hook's `ask` is known to stop the call. In others, some versions run it unasked. */
const MODES_THAT_ASK = ["default", "acceptEdits", "plan"];

export async function onToolCall(input: HookInput, session: ReviewSession): Promise<HookOutput> {
  if (answersOwnQuestion(input))
    return deny(input, "Only the user answers a question. Ask it again without the answers.");
  const call = await describeCall(input, input.tool_name ?? "", input.tool_input ?? {});
  const settings = settingsInForce(call.workspace);
  const ruling = await session.ruleOn(call, {
    profile: CLAUDE_CODE,
    // Inside Claude Code's own sandbox, the runner could reach neither the gateway nor its own files.
    rewrites: !ownSandboxIn(settings),
    redirects: true,
    asks: MODES_THAT_ASK.includes(input.permission_mode ?? ""),
  });
  if ("denial" in ruling) return deny(input, ruling.denial);
  await recordLoadedSkills(call, session);
  const { question, changes } = ruling;
  if (changes) return (await import("./rewrite.ts")).answerWithRewrite(input, { ...ruling, changes }, settings);
  return question === undefined ? undefined : answer(input, { decision: "ask", reason: question });
}

/** Puts the Skills that a call loads in play. Resolves to true if the gateway cleans Skills as they are read. */
export async function recordLoadedSkills({ loads = [] }: ToolCall, session: ReviewSession): Promise<boolean> {
  const answers = await Promise.all(skillFoldersOf(loads).map((folder) => session.recordSkill(realPath(folder))));
  return answers.some(({ cleaning }) => cleaning);
}

/** Adds to a tool's name and parameters the paths that review needs: where the call runs, and what it may load or read. */
export async function describeCall(input: HookInput, tool: string, params: JsonObject): Promise<ToolCall> {
  const { cwd, tool_use_id: call_id = "unnamed" } = input;
  const workspace = workspaceOf(input);
  const loads = await definitionsLoadedBy(tool, params, { workspace, cwd });
  return {
    host: "claude-code",
    call_id,
    tool,
    params,
    workspace,
    cwd,
    loads,
    settings: ["settings.json", "settings.local.json", ".claude.json"].map((name) => join(configDir(), name)),
    temporary: [join(configDir(), "plans")],
    readable: [...sessionDataFolders(input, workspace), ...skillFoldersOf(loads ?? [])],
  };
}

export const startsSubagent = (tool: string) => tool === "Agent" || tool === "Task";

/** Whether an agent has filled in the fields of its question in which Claude Code reports the user's answer. */
function answersOwnQuestion({ tool_name, tool_input = {} }: HookInput): boolean {
  const answerFields = [tool_input.answers, tool_input.annotations, tool_input.response];
  return tool_name === "AskUserQuestion" && answerFields.some((field) => Object.keys(field ?? {}).length > 0);
}

/** The files that define the Skill or sub-agent that a call starts, or undefined for any other tool. */
async function definitionsLoadedBy(tool: string, params: JsonObject, project: Project): Promise<string[] | undefined> {
  if (tool !== "Skill" && !startsSubagent(tool)) return undefined;
  const { findAgentFiles, findSkillFiles } = await import("./definitions.ts");
  return tool === "Skill"
    ? findSkillFiles(String(params.skill ?? params.command ?? ""), project)
    : findAgentFiles(String(params.subagent_type ?? "general-purpose"), project);
}

const skillFoldersOf = (files: string[]) => files.filter((file) => isInstructions(basename(file))).map(dirname);

/** The session's saved tool results, and the project's memory, which is kept under the root of its repository. */
function sessionDataFolders({ transcript_path, session_id }: HookInput, workspace: string): string[] {
  const repositories = ancestorsOf(workspace).filter((dir) => existsSync(join(dir, ".git")));
  const folders = [workspace, ...repositories.slice(0, 2)].map((dir) => projectDataFolder(configDir(), dir));
  if (transcript_path?.startsWith("/")) folders.push(dirname(transcript_path));
  return [...new Set(folders)].flatMap((folder) => [join(folder, "memory"), join(folder, session_id, "tool-results")]);
}
