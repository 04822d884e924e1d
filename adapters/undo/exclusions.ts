// What snapshots leave out on purpose.
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { ofAllHosts } from "../../core/hosts/index.ts";
import { realPath } from "../hosts/shared/files.ts";
import { stateFolder } from "../hosts/shared/state-folder.ts";
import { type Path, pathFrom, type SkipReason } from "./tree.ts";

/** Folders that a package manager or a tool fills, and can fill again. `vendor`, `build` and `dist` may hold work. */
const DEPENDENCY_FOLDERS = new Set([
  ...["node_modules", "bower_components", ".pnpm-store", ".npm", ".next", ".nuxt", ".turbo", ".parcel-cache"],
  ...[".venv", "__pycache__", ".tox", ".nox", ".mypy_cache", ".pytest_cache", ".ruff_cache"],
  ...[".gradle", ".terraform", ".cache"],
]);

/** Folders with an everyday name, which hold dependencies only if the tool's own file is in them. */
const MARKED_FOLDERS = [
  { name: /env/i, marker: "pyvenv.cfg" },
  { name: /^target$/, marker: "CACHEDIR.TAG" },
];

/** The entries of a Skillguard home, for a workspace that is itself one. */
export const HOME_ENTRIES = ["skillguard.yaml", "creds", "data", "skills", "store-marks"];

/** Whether a folder with these entries is a Skillguard home. A host is not told where the gateway's home is. */
export const isHome = (names: string[]) => names.includes("skillguard.yaml") && names.includes("creds");

export const isDependencyFolder = (name: string) => DEPENDENCY_FOLDERS.has(name);

/** Says why a folder is left out for what it holds, if it is. */
export function exclusionByEntries(name: string, names: string[]): SkipReason | undefined {
  if (isHome(names)) return "protected";
  return MARKED_FOLDERS.some((kind) => kind.name.test(name) && names.includes(kind.marker))
    ? "dependencies"
    : undefined;
}

/**
 * Returns the paths in a workspace that are Skillguard's own or a host's own. Putting those back would revive a revoked
 * credential, or rewind the audit trail or a conversation. Throws if the workspace lies in one of Skillguard's folders.
 */
export function protectedPathsIn(workspace: string, credential: string): Set<Path> {
  const ours = [stateFolder(), join(homedir(), ".skillguard"), process.env.SKILLGUARD_HOME || []].flat();
  const holder = ours.find((folder) => `${workspace}/`.startsWith(`${realPath(resolve(folder))}/`));
  if (holder) throw new Error(`it is part of Skillguard's own folder ${holder}. Start the agent in another folder`);

  const hosts = [...ofAllHosts("configFolders"), ".claude.json"].map((name) => join(homedir(), name));
  const paths = [...ours, credential, ...hosts, process.env.CLAUDE_CONFIG_DIR || []]
    .flat()
    .map((path) => resolve(path));
  // If one of these is a link, both the link and its target are protected.
  const places = paths.flatMap((path) => [realPath(path), join(realPath(dirname(path)), basename(path))]);
  return new Set(places.map((place) => pathFrom(relative(workspace, place))));
}
