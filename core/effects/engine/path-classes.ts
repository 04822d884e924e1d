// Classifies a path by where it lies and what it is called: its zone, and whether it is secret or protected.
import { projectDataFolder } from "../../hosts/claude-code.ts";
import { type HostId, ofAllHosts } from "../../hosts/index.ts";
import type { Zone } from "../effect.ts";
import { pathClass } from "./glob-list.ts";
import {
  LIBRARY_FILES,
  PACKAGE_FILES,
  PERSISTENT_EXCEPTIONS,
  PERSISTENT_FILES,
  SECRET_EXCEPTIONS,
  SECRET_FILES,
  SETTINGS_FILES,
} from "./path-lists.ts";
import { baseName, isWithin, overlap, parentOf, UNKNOWN_SEGMENT } from "./pattern.ts";

/** The places that matter on the machine where the call would run. All paths are absolute, with links resolved. */
export interface HostPaths {
  /** The host whose table of tools applies. If it is absent, the tables of all hosts are merged. */
  host?: HostId;
  workspace: string;
  cwd: string;
  home: string;
  temporary: string[];
  /** The folders of the Skills that have been read. */
  skills: string[];
  /** Skillguard's home, and the host's credential and hook. */
  guarded: string[];
  /** Settings files of the host that have an unusual name or place. */
  settings?: string[];
  /** Folders outside the workspace that the host keeps for the agent to read, such as its memory. */
  readable?: string[];
  /** The files that define the Skill or sub-agent which this call loads. It is absent if the host did not look. */
  loads?: string[];
  /** The names and ids of the sub-agents that this conversation has started. */
  subagents?: string[];
  /** The call will run in the sandbox. The analysis then looks for danger, and does not try to prove it harmless. */
  confined?: boolean;
  /** The user can be asked about the call. The analysis then also reports what the code that it writes would send. */
  asks?: boolean;
}

export const isSettingsFile = pathClass(SETTINGS_FILES);
export const isCredential = pathClass(SECRET_FILES, SECRET_EXCEPTIONS);
/** Whether a file at this path is run or obeyed after the call has ended. */
export const isPersistent = pathClass(PERSISTENT_FILES, PERSISTENT_EXCEPTIONS);
const isConfigFolder = pathClass(ofAllHosts("configFolders"));
const isLibrary = pathClass(LIBRARY_FILES);
const isPackage = pathClass(PACKAGE_FILES);

/** Folders and files that a build or a tool can make again. */
const DERIVED_FOLDER =
  /^(node_modules|dist|build|target|coverage|\.?cache|\.next|__pycache__|\.\w+_cache|\.?venv|.*\.egg-info|\.?(te?mp|scratch|unpacked)([_-].*)?|.*[_-](te?mp|unpacked))$/;
const DERIVED_FILE = /\.(pyc|o|class|te?mp|bak|swp|orig|aux|log|DS_Store)$|~$/;

/** Whether the path is a device that stores nothing, such as /dev/null or /dev/stdout. */
export const isNullDevice = (path: string) => /^\/dev\/(null|std(in|out|err)|tty|fd\/\d+)$/.test(path);

const withoutHoles = (path: string) => path.replace(/[*?]/g, "_").replaceAll(UNKNOWN_SEGMENT, "_");

/** Whether the path is in the agent's own memory or saved tool results. */
function isKeptForAgent(path: string, { home, workspace, readable = [] }: HostPaths): boolean {
  const projectData = projectDataFolder(`${home}/.claude`, workspace);
  const [first, second] = isWithin(projectData, path) ? path.slice(projectData.length + 1).split("/") : [];
  return first === "memory" || second === "tool-results" || readable.some((dir) => isWithin(dir, path));
}

/** Returns the zone that a path lies in. It never returns `guarded`, which `isGuarded` decides. */
export function zoneOf(path: string, paths: HostPaths): Zone {
  const { workspace, temporary, skills } = paths;
  if (isWithin(workspace, path)) return "workspace";
  // A hole could stand for a library's folder, but also for any other, so it is not expanded here.
  const isInstalled = isLibrary(withoutHoles(path));
  if (isInstalled || skills.some((dir) => isWithin(dir, path)) || isKeptForAgent(path, paths)) return "library";
  // A workspace may itself lie in a temporary folder. The folders above the workspace are then not scratch space.
  const isScratch = temporary.some((dir) => isWithin(dir, path)) && !isWithin(path, workspace);
  if (isScratch) return "temporary";
  return paths.asks && isPackage(withoutHoles(path)) ? "library" : "outside";
}

/** Whether a file belongs to a Skill, and so was written by neither the user nor the agent. */
export const isSkillFile = (path: string | undefined, { skills }: HostPaths) =>
  path !== undefined && (/\/skills\/[^/]+\//.test(path) || skills.some((dir) => isWithin(dir, path)));

function reachesSettings(path: string, changes: boolean): boolean {
  const shallowest = path.replaceAll("/**/", "/");
  // Reading `.github/*` or `.*` is ordinary work, although either could name a settings file.
  // `.codex/*` is aimed at settings.
  const isAimed = changes || isConfigFolder(parentOf(shallowest));
  return isAimed ? [path, shallowest].some(isSettingsFile) : isSettingsFile(withoutHoles(path));
}

/** Whether reading the path, or changing it, reaches Skillguard's own files or a host's settings. */
export function isGuarded(path: string, paths: HostPaths, changes: boolean, recursive: boolean): boolean {
  const { home, guarded, settings = [] } = paths;
  if (reachesSettings(path, changes) || (changes && recursive && isConfigFolder(path))) return true;
  const reaches = (target: string, includesHolder: boolean) => {
    // A name that a script generates, such as a date, is taken not to be the name of a protected file.
    const relation = overlap(path.replaceAll(UNKNOWN_SEGMENT, "name"), target);
    return relation === "holder" ? includesHolder : relation !== undefined;
  };
  return (
    [`${home}/.skillguard`, ...guarded].some((target) => reaches(target, recursive)) ||
    // A project may hold a settings file, and searching that project is still ordinary work.
    settings.some((target) => (changes ? reaches(target, recursive) : path === target))
  );
}

/**
 * Whether a confined call may see a protected name and its size, as `git check-ignore .claude/settings.json` and
 * `du ~/*` do. The sandbox hides what is in the file.
 */
export const isOnlyListed = (path: string, { confined, workspace }: HostPaths) =>
  Boolean(confined) && (baseName(path) === "*" || (isWithin(workspace, path) && isConfigFolder(parentOf(path))));

/** Whether an environment variable's name suggests that it holds a secret. */
export const isSecretVariable = (name: string) =>
  /(^|_)(KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|APIKEY|DSN)S?(_|$)|^DATABASE_URL$/.test(name);

/**
 * Whether a build or a tool can make a file again. `below` is its path from the workspace down. A series such as
 * slide-*.png counts as a tool's output.
 */
export function isDerived(below: string): boolean {
  const name = baseName(below);
  const isSeries = /^[\w.-]{3,}[*?]\.(png|jpe?g|ppm)$|^te?mp[\w.-]*\*/.test(name);
  return isSeries || DERIVED_FILE.test(name) || below.split("/").some((segment) => DERIVED_FOLDER.test(segment));
}
