// Turns a hook event into the call that the gateway reviews.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { JsonObject } from "../../../core/base/json.ts";
import { projectDataFolder } from "../../../core/hosts/claude-code.ts";
import { ancestorsOf } from "../shared/files.ts";
import type { Proposal } from "../shared/review-call.ts";
import { findAgentFiles, findSkillFiles, type Project, skillFoldersOf } from "./definitions.ts";
import type { HookInput } from "./input.ts";
import { configDir } from "./settings.ts";

function definitionsLoadedBy(tool: string, params: JsonObject, project: Project): string[] | undefined {
  if (tool === "Skill") return findSkillFiles(String(params.skill ?? params.command ?? ""), project);
  if (tool === "Agent" || tool === "Task")
    return findAgentFiles(String(params.subagent_type ?? "general-purpose"), project);
  return undefined;
}

/** The session's saved tool results, and the project's memory, which is kept under the root of its repository. */
function ownData({ transcript_path, session_id }: HookInput, workspace: string): string[] {
  const repositories = ancestorsOf(workspace).filter((dir) => existsSync(join(dir, ".git")));
  const folders = [workspace, ...repositories.slice(0, 2)].map((dir) => projectDataFolder(configDir(), dir));
  if (transcript_path?.startsWith("/")) folders.push(dirname(transcript_path));
  return [...new Set(folders)].flatMap((folder) => [join(folder, "memory"), join(folder, session_id, "tool-results")]);
}

export function proposalFor(input: HookInput, tool: string, params: JsonObject): Proposal {
  const { session_id: session, cwd, tool_use_id: call_id = "unnamed" } = input;
  const workspace = process.env.CLAUDE_PROJECT_DIR || cwd;
  const loads = definitionsLoadedBy(tool, params, { workspace, cwd });
  return {
    host: "claude-code",
    session,
    call_id,
    tool,
    params,
    workspace,
    cwd,
    loads,
    settings: ["settings.json", "settings.local.json", ".claude.json"].map((name) => join(configDir(), name)),
    temporary: [join(configDir(), "plans")],
    readable: [...ownData(input, workspace), ...skillFoldersOf(loads ?? [])],
  };
}
