// Finds Skills: those under a folder, and those that the hosts on this machine have installed.
import { readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { attempt, isSkill } from "../../../adapters/hosts/shared/files.ts";
import { ofAllHosts } from "../../../core/hosts/index.ts";

/** A plugin's Skills lie as deep as `cache/MARKET/PLUGIN/VERSION/skills/NAME`. */
const MAX_DEPTH = 7;
const MAX_FOLDERS = 50_000;

/** The variables that move a host's folder, in which its Skills are under `skills`. */
const MOVED_HOMES = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "OPENCLAW_STATE_DIR", "OPENCODE_CONFIG_DIR", "HERMES_HOME"];
/** OpenClaw loads Skills from its workspace too. */
const IN_WORKSPACES = [".openclaw/workspace/skills"];

/**
 * Lists the Skills at or under some folders, each once. A link to a folder is followed, since that is a usual way to
 * install a Skill.
 */
export function skillsUnder(roots: string[]): string[] {
  const seen = new Set<string>();
  function search(dir: string, depth: number): string[] {
    const real = attempt(() => realpathSync(dir));
    if (real === undefined || seen.has(real) || seen.size >= MAX_FOLDERS) return [];
    seen.add(real);
    if (isSkill(dir)) return [dir];
    const entries = depth < MAX_DEPTH ? (attempt(() => readdirSync(dir, { withFileTypes: true })) ?? []) : [];
    return entries
      .filter((entry) => (entry.isDirectory() || entry.isSymbolicLink()) && !/^(\.git|node_modules)$/.test(entry.name))
      .map(({ name }) => name)
      .sort()
      .flatMap((name) => search(join(dir, name), depth + 1));
  }
  return roots.flatMap((root) => search(root, 0));
}

/** Lists the Skills of every known host, in the user's home, in the current folder and among Node's global packages. */
export function installedSkills(): string[] {
  const folders = [...ofAllHosts("skillFolders").map((glob) => glob.replace(/\*.*/, "")), ...IN_WORKSPACES];
  const bases = [homedir(), process.cwd(), join(dirname(process.execPath), "../lib")];
  return skillsUnder([
    ...bases.flatMap((base) => folders.map((folder) => resolve(base, folder))),
    ...MOVED_HOMES.flatMap((name) => (process.env[name] ? resolve(process.env[name], "skills") : [])),
  ]);
}
