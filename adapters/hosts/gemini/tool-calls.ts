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
  const isUnsandboxed = !hasOwnSandbox(layers);
  const isLeftToOwnRule = isUnsandboxed && tool === SHELL && hasOwnRuleFor(String(params.command), workspace, layers);
  const ruling = await session.ruleOn(call, {
    profile: GEMINI,
    rewrites: isUnsandboxed && !isLeftToOwnRule,
    isLeftToOwnRule,
    // Its file tools refuse a path outside the workspace, such as that of a Skill's cleaned copy.
    redirects: false,
    // A hook's `ask` hangs a headless run, and turns a denial by the user's own policy into a prompt.
    asks: false,
  });
  if ("denial" in ruling) return { decision: "deny", reason: ruling.denial };
  for (const file of call.loads ?? []) await session.recordSkill(realPath(dirname(file)));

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

function describeCall(input: HookInput): ToolCall {
  const { tool_name = "", tool_input = {}, cwd, transcript_path } = input;
  const loads = skillLoadedBy(input);
  // Gemini CLI saves a long result beside the folder of the project's transcripts, and tells the agent to read it there.
  const savedResults = transcript_path?.startsWith("/") ? [join(transcript_path, "../../tool-outputs")] : [];
  const plans = process.env.GEMINI_PLANS_DIR;
  return {
    host: "gemini",
    call_id: randomUUID(),
    tool: tool_name,
    params: tool_name === "web_fetch" ? withUrlsApart(tool_input) : tool_input,
    workspace: cwd,
    loads: loads.length > 0 ? loads : undefined,
    settings: [...settingsFiles(cwd), trustFile()],
    temporary: plans ? [plans] : [],
    readable: [...savedResults, ...loads.map(dirname)],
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

/** If several Skills have the name, all of them count. One that is built into Gemini CLI has no file here. */
function skillLoadedBy({ tool_name, tool_input, cwd }: HookInput): string[] {
  if (tool_name !== "activate_skill") return [];
  const wanted = String(tool_input?.name).toLowerCase();
  const isWanted = (file: string) => namesOfSkill(file).some((name) => name.toLowerCase() === wanted);
  return [...new Set(skillRoots(cwd).flatMap(skillFilesUnder).filter(isWanted))];
}

/**
 * Spells the runner's first word in a new way, as in `/bin/.//./sh`. "Allow for this session" allows every later command
 * with the same first word, so one such answer would otherwise end all of Gemini CLI's own prompts.
 */
function unlikeAnyOther(changes: JsonObject): JsonObject {
  const detour = [...randomBytes(16)].map((byte) => (byte % 2 ? "./" : "/")).join("");
  return { ...changes, command: String(changes.command).replace(/^\/bin\//, `$&${detour}`) };
}
