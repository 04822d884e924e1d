// Where OpenClaw keeps Skills.
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { readPath } from "../../../core/base/json.ts";
import { realPath } from "../shared/files.ts";
import { namesOfSkill, skillFilesUnder } from "../shared/skill-files.ts";
import type { Api, HookContext } from "./api.ts";
import { stateDir } from "./settings.ts";

/** OpenClaw writes a Skill's hyphens as underscores in its slash command. */
const asCommand = (name: string) => name.toLowerCase().replaceAll("-", "_");

/** Finds the folders of the Skills that a prompt names with `/name` or `$name`. */
export function skillsNamedIn(
  prompt: string,
  { config }: Api,
  { workspaceDir = stateDir(), agentId = "main" }: HookContext,
): string[] {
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
