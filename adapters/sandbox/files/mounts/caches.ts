// Gives tools caches of the sandbox's own. The user's caches feed programs that run unconfined, so no call writes them.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../../hosts/shared/files.ts";
import type { Environment } from "../../platform.ts";
import { type Draft, showContent } from "../draft.ts";
import { firstLinkOn, IS_LINUX, makeFolderExact, readExact, statOf } from "../exact-paths.ts";
import { withoutLogins } from "../logins.ts";
import { INSIDE, INSTALLED_IN_CACHE } from "../places.ts";
import { READ_ONLY } from "./view.ts";

/** By variable, the folder among the caches that it names. */
const VARIABLES = {
  XDG_CACHE_HOME: "xdg",
  npm_config_cache: "npm",
  YARN_CACHE_FOLDER: "yarn",
  YARN_GLOBAL_FOLDER: "yarn-berry",
  BUN_INSTALL_CACHE_DIR: "bun",
  DENO_DIR: "deno",
  COREPACK_HOME: "corepack",
  PIP_CACHE_DIR: "pip",
  UV_CACHE_DIR: "uv",
  POETRY_CACHE_DIR: "poetry",
  CONDA_PKGS_DIRS: "conda",
  MPLCONFIGDIR: "matplotlib",
  GOCACHE: "go-build",
  GOPATH: "go",
  GOMODCACHE: "go/pkg/mod",
  CARGO_HOME: "cargo",
  CCACHE_DIR: "ccache",
  CCACHE_TEMPDIR: "ccache/tmp",
  SCCACHE_DIR: "sccache",
  GRADLE_USER_HOME: "gradle",
  NUGET_PACKAGES: "nuget",
  COMPOSER_CACHE_DIR: "composer",
};

/**
 * The folders of the home that tools write by their usual paths. Each costs a mount, so it is replaced only if the user
 * has it, or has the program that would make it.
 */
const IN_HOME: { path: string; madeBy?: string }[] = [
  { path: ".cache", madeBy: "sh" },
  { path: ".m2/repository", madeBy: "mvn" },
  { path: ".config/libreoffice", madeBy: "soffice" },
  ...[".npm", ".fontconfig", ".matplotlib", ".config/matplotlib", ".local/share/pnpm/store"].map((path) => ({ path })),
];

/** Shows the caches that are kept in the real folder `caches`, and points the variables in `env` at them. */
export function provideCaches(draft: Draft, caches: string, env: Environment): void {
  const { home, view, confinement } = draft;
  const inside = IS_LINUX ? `${INSIDE}/cache` : join(caches, "tools");
  const cargoHome = draft.userEnv.CARGO_HOME ?? join(home, ".cargo");
  const mountAt = (path: string, name: string) => {
    const source = join(caches, name);
    mkdirSync(source, { recursive: true });
    view.set(path, { kind: "substitute", source, writable: true });
  };

  // The two groups are apart, because a call could put a link in the place of a folder that it sees inside another.
  mountAt(inside, "tools");
  for (const [variable, name] of Object.entries(VARIABLES)) {
    if (variable in confinement.env) continue;
    delete env[variable.toUpperCase()];
    env[variable] = join(inside, name);
  }
  if (!IS_LINUX) return;

  const isInstalled = (program: string) => (env.PATH ?? "").split(":").some((folder) => statOf(join(folder, program)));
  for (const { path: name, madeBy } of IN_HOME) {
    const path = join(home, name);
    const isNamed = view.shows(path) && view.mounts.has(path);
    if (isNamed || firstLinkOn(path) || !(statOf(path) || (madeBy && isInstalled(madeBy)))) continue;
    // A mount needs a folder to stand on. None is made where it would appear in the workspace.
    if (view.shows(path) && !view.canChange(path)) attempt(() => makeFolderExact(path));
    if (statOf(path)?.isDirectory() || view.at(path).kind === "empty") mountAt(path, join("home", name));
  }
  for (const name of INSTALLED_IN_CACHE) {
    const path = join(home, ".cache", name);
    if (statOf(path)?.isDirectory() && !firstLinkOn(path)) view.set(path, READ_ONLY);
  }
  // Tools must find the same cache by the variable as by its usual path.
  const usual = join(home, ".cache");
  if (view.at(usual).kind === "substitute" && !confinement.env.XDG_CACHE_HOME) env.XDG_CACHE_HOME = usual;

  // Cargo also reads `.cargo` in every folder above the project, so the user's mirrors apply from the root.
  const cargoSettings = readExact(join(cargoHome, "config.toml")) ?? readExact(join(cargoHome, "config"));
  if (cargoSettings) showContent(draft, "/.cargo/config.toml", withoutLogins(cargoSettings.toString()));
}
