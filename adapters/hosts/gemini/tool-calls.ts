// Describes a tool call of Gemini CLI to the gateway, has it reviewed, and reports its result.
import { randomBytes, randomUUID } from "node:crypto";
import { dirname, join } from "node:path";
import { type JsonObject, readPath } from "../../../core/base/json.ts";
import { GEMINI } from "../../../core/hosts/gemini.ts";
import { realPath } from "../shared/files.ts";
import type { HookOutput } from "../shared/hook-program.ts";
import type { ReviewSession, ToolCall } from "../shared/review-session.ts";
import { namesOfSkill, skillFilesUnder } from "../shared/skill-files.ts";
import { recallCall, rememberCall } from "./call-ids.ts";
import { settingsFiles, skillRoots, trustFile } from "./folders.ts";
import type { HookInput } from "./input.ts";
import { hasOwnRuleFor } from "./rules.ts";
import { hasOwnSandbox, settingsInForce } from "./settings-in-force.ts";

const SHELL = "run_shell_command";

export async function onToolCall(input: HookInput, session: ReviewSession): Promise<HookOutput> {
  const call = describeCall(input);
  const { tool, params, workspace } = call;
  const layers = settingsInForce(workspace);
  const ruling = await session.ruleOn(call, {
    profile: GEMINI,
    rewrites: !hasOwnSandbox(layers) && !(tool === SHELL && hasOwnRuleFor(String(params.command), workspace, layers)),
    // A hook's `ask` hangs a headless run, and turns a denial by the user's own policy into a prompt.
    asks: false,
  });
  if ("denial" in ruling) return { decision: "deny", reason: ruling.denial };
  if (tool === "activate_skill") await recordSkillsNamed(String(params.name), workspace, session);

  const { changes } = ruling;
  const tool_input = {
    ...(input.tool_input ?? {}),
    ...(changes && tool === SHELL ? unlikeAnyOther(changes) : changes),
  };
  rememberCall(input, tool_input, call.call_id);
  // Gemini CLI puts these in place of the parameters, though its reference says that it merges them.
  return changes && { hookSpecificOutput: { hookEventName: "BeforeTool", tool_input } };
}

export function onToolResult(input: HookInput, session: ReviewSession): Promise<unknown> {
  return session.recordResult({
    call_id: recallCall(input) ?? "unnamed",
    tool: input.tool_name ?? "",
    failed: Boolean(readPath(input.tool_response, ["error"])),
    background: input.tool_input?.is_background === true || undefined,
  });
}

function describeCall({ tool_name = "", tool_input = {}, cwd, transcript_path }: HookInput): ToolCall {
  const plans = process.env.GEMINI_PLANS_DIR;
  return {
    host: "gemini",
    call_id: randomUUID(),
    tool: tool_name,
    params: tool_name === "web_fetch" ? withUrlsApart(tool_input) : tool_input,
    workspace: cwd,
    settings: [...settingsFiles(cwd), trustFile()],
    temporary: plans ? [plans] : [],
    // Gemini CLI saves a long result beside the folder of the project's transcripts, and tells the agent to read it there.
    readable: transcript_path?.startsWith("/") ? [join(transcript_path, "../../tool-outputs")] : [],
  };
}

/** `web_fetch` fetches every URL in its prompt, so review must see each of them by itself. */
function withUrlsApart(params: JsonObject): JsonObject {
  const { prompt, url = [], ...others } = params;
  const urls = String(prompt)
    .split(/\s+/)
    .filter((word) => word.includes("://"));
  return urls.length === 0 ? params : { ...others, url: [url, urls].flat(), instructions: String(prompt) };
}

/** If several Skills have the name, the caps of all of them apply. One that is built into Gemini CLI has none. */
async function recordSkillsNamed(name: string, workspace: string, session: ReviewSession): Promise<void> {
  const isNamed = (file: string) => namesOfSkill(file).some((known) => known.toLowerCase() === name.toLowerCase());
  const files = skillRoots(workspace).flatMap(skillFilesUnder).filter(isNamed);
  for (const folder of new Set(files.map((file) => realPath(dirname(file))))) await session.recordSkill(folder);
}

/**
 * Spells the runner's first word in a new way, as in `/bin/.//./sh`. "Allow for this session" allows every later command
 * with the same first word, so one such answer would otherwise end all of Gemini CLI's own prompts.
 */
function unlikeAnyOther(changes: JsonObject): JsonObject {
  const detour = [...randomBytes(16)].map((byte) => (byte % 2 ? "./" : "/")).join("");
  return { ...changes, command: String(changes.command).replace(/^\/bin\//, `$&${detour}`) };
}
