// Where OpenClaw keeps Skills, and where a sandboxed agent sees its workspace.
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { type Json, type JsonObject, readPath } from "../../../core/base/json.ts";
import { realPath } from "../shared/files.ts";
import { namesOfSkill, skillFilesUnder } from "../shared/skill-files.ts";
import type { Api, Context } from "./api.ts";
import { stateDir } from "./settings.ts";

/** OpenClaw writes a Skill's hyphens as underscores in its slash command. */
const asCommand = (name: string) => name.toLowerCase().replaceAll("-", "_");

/** The folders of the Skills that a prompt names with `/name` or `$name`. */
export function skillsNamedIn(
  prompt: string,
  { config }: Api,
  { workspaceDir = stateDir(), agentId = "main" }: Context,
) {
  const names = [...prompt.slice(0, 2000).matchAll(/(?:^|\s)(?:\/skill\s+|[/$])([\w-]+)/g)].map(
    ([, name = ""]) => name,
  );
  if (names.length === 0) return [];
  const extra = [readPath(config, ["skills", "load", "extraDirs"]) ?? []].flat();
  // In OpenClaw's order of precedence.
  const skills = [
    join(workspaceDir, "skills"),
    join(workspaceDir, ".agents/skills"),
    join(homedir(), ".agents/skills"),
    join(stateDir(), "skills"),
    join(stateDir(), "agents", agentId, "agent/workshop-skills"),
    ...extra.map((folder) => String(folder).replace(/^~(?=\/)/, homedir())),
  ]
    .flatMap(skillFilesUnder)
    .map((file) => ({ folder: dirname(file), commands: namesOfSkill(file).map(asCommand) }));
  return [...new Set(names)]
    .flatMap((name) => skills.find(({ commands }) => commands.includes(asCommand(name))) ?? [])
    .map(({ folder }) => realPath(folder));
}

/** The folders at which this call sees the workspace, if it runs in OpenClaw's sandbox. */
export function workspaceMounts({ config, runtime }: Api, context: Context, params: JsonObject): string[] {
  const { agentId = "main", sessionKey = "" } = context;
  const setting = (...keys: string[]): Json | undefined =>
    readPath(config, ["agents", "entries", agentId, "sandbox", ...keys]) ??
    readPath(config, ["agents", "defaults", "sandbox", ...keys]);
  // Only OpenClaw knows which sessions its other modes cover. Versions that cannot be asked have the setting alone.
  const isSandboxed =
    runtime?.sandbox?.resolveWorkspaceAuthority({ config, agentId: context.agentId, sessionKey }).sandboxed ??
    setting("mode") === "all";
  const leavesSandbox = params.elevated || params.host === "gateway" || params.host === "node";
  if (!isSandboxed || leavesSandbox) return [];
  return [
    String(setting("docker", "workdir") ?? "/workspace"),
    ...(setting("workspaceAccess") === "ro" ? ["/agent"] : []),
  ];
}
