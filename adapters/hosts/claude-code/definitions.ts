// Finds the files that define a Skill, a slash command or a sub-agent, wherever Claude Code looks for them.
// Where it is unclear which of several files Claude Code would take, all are returned, and so all are reviewed.
import { basename, delimiter, join, relative, resolve } from "node:path";
import { isObject, readPath } from "../../../core/base/json.ts";
import { valuesOfFlag } from "../shared/command-line.ts";
import { ancestorsOf, readJson } from "../shared/files.ts";
import {
  declaredName,
  foldersUnder,
  isFile,
  markdownFilesUnder,
  namesOfSkill,
  skillFilesUnder,
} from "../shared/skill-files.ts";
import { configDir, managedDir } from "./folders.ts";

export interface Project {
  workspace: string;
  cwd: string;
}

interface Plugin {
  name: string;
  root: string;
}

/** Lists the folders given to Claude Code with a flag such as --add-dir. */
const foldersFromFlag = (flag: string, { workspace }: Project) =>
  valuesOfFlag(flag).map((folder) => resolve(workspace, folder));

function pluginAt(root: string): Plugin {
  const name = readPath(readJson(join(root, ".claude-plugin/plugin.json")), ["name"]);
  return { name: typeof name === "string" ? name : basename(root), root };
}

/** The plugins that Claude Code has on record. The record says which of the versions in its cache is in use. */
function installedPlugins(folder: string): Plugin[] {
  const record = readPath(readJson(join(folder, "installed_plugins.json")), ["plugins"]);
  return Object.entries(isObject(record) ? record : {}).flatMap(([id, installs]) =>
    [installs].flat().flatMap((install) => {
      const root = readPath(install, ["installPath"]);
      return typeof root === "string" ? [{ name: id.replace(/@.*/, ""), root }, pluginAt(root)] : [];
    }),
  );
}

/** The plugins that have this name, or with no name, all that are in use. */
function pluginsNamed(name: string | undefined, project: Project): Plugin[] {
  const folder = process.env.CLAUDE_CODE_PLUGIN_CACHE_DIR || join(configDir(), "plugins");
  const given = [
    ...foldersFromFlag("--plugin-dir", project),
    ...(process.env.CLAUDE_CODE_PLUGIN_DIRS?.split(delimiter) ?? []),
  ];
  const known = [...installedPlugins(folder), ...given.filter(Boolean).map(pluginAt)];
  const named = known.filter((plugin) => name === undefined || plugin.name === name);
  if (named.length > 0 || name === undefined) return named;
  return [folder, ...configFolders(project).map((config) => join(config, "skills"))]
    .flatMap((root) => foldersUnder(root, 4))
    .map(pluginAt)
    .filter((plugin) => plugin.name === name);
}

/** The administrator's and the user's `.claude` folders, which come before a project's. */
const globalFolders = () => [join(managedDir(), ".claude"), configDir()];

/** The `.claude` folders whose Skills, commands and sub-agents go by their plain names. */
const configFolders = ({ workspace, cwd }: Project) => [
  ...new Set([...globalFolders(), ...[workspace, cwd].flatMap(ancestorsOf).map((dir) => join(dir, ".claude"))]),
];

/** The Skills and commands of this name in a `.claude` folder. `commands/a/b.md` is the command `a:b`. */
function definedIn(config: string, name: string): string[] {
  const skills = skillFilesUnder(join(config, "skills")).filter((file) => namesOfSkill(file).includes(name));
  return skills.length > 0 ? skills : [join(config, "commands", `${name.replaceAll(":", "/")}.md`)].filter(isFile);
}

function definedByPlugin({ name: plugin, root }: Plugin, name: string): string[] {
  const isNamed = (file: string) => namesOfSkill(file).some((own) => own === name || own === `${plugin}:${name}`);
  const isCommand = (file: string) =>
    relative(root, file).split("/").includes("commands") && file.endsWith(`/${name.replaceAll(":", "/")}.md`);
  return [...skillFilesUnder(root).filter(isNamed), ...markdownFilesUnder(root).filter(isCommand)];
}

/** Returns the first of these searches that finds anything. */
function firstFound(...searches: (() => string[])[]): string[] {
  for (const search of searches) {
    const files = search();
    if (files.length > 0) return [...new Set(files)];
  }
  return [];
}

/** Finds the files that define the Skill or slash command with this name. */
export function findSkillFiles(typed: string, project: Project): string[] {
  const name = typed.trim().replace(/^\//, "");
  if (name === "" || name.split(/[/:]/).includes("..")) return [];
  const [, prefix, rest = name] = /^([^:]+):(.+)$/.exec(name) ?? [];
  const inProjects = (folders: string[]) =>
    folders
      .filter((folder) => prefix === undefined || folder.endsWith(`/${prefix}`))
      .flatMap((folder) => definedIn(join(folder, ".claude"), rest));
  const nested = () => (prefix === undefined ? foldersUnder(project.workspace) : [join(project.workspace, prefix)]);

  return firstFound(
    ...globalFolders().map((config) => () => [join(config, "skills", name, "SKILL.md")].filter(isFile)),
    () => configFolders(project).flatMap((config) => definedIn(config, name)),
    () => [
      ...inProjects([...foldersFromFlag("--add-dir", project), ...nested()]),
      ...pluginsNamed(prefix, project).flatMap((plugin) => definedByPlugin(plugin, rest)),
    ],
    // Skills that are synced from the user's account.
    () => (prefix === "anthropic-skills" ? definedIn(configDir(), rest) : []),
  );
}

/**
 * Finds the files that define a type of sub-agent. Built-in sub-agents have no file. Plugins are not searched, because
 * Claude Code ignores the hooks in a plugin's sub-agents.
 */
export function findAgentFiles(type: string, project: Project): string[] {
  const added = foldersFromFlag("--add-dir", project).map((folder) => join(folder, ".claude"));
  const normalise = (name = "") => name.toLowerCase().replace(/[\s_-]/g, "");
  return [...configFolders(project), ...added]
    .flatMap((config) => markdownFilesUnder(join(config, "agents")))
    .filter((file) => normalise(declaredName(file) ?? basename(file, ".md")) === normalise(type));
}
