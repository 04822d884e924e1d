// Gives tools caches of the sandbox's own. The user's caches feed programs that run unconfined, so no call writes them.
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Draft, type Environment, showContent } from "./draft.ts";
import { IS_LINUX, readExact, statOf } from "./exact-paths.ts";
import { withoutLogins } from "./logins.ts";
import { INSIDE, INSTALLED_IN_CACHE } from "./places.ts";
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

/** By its path in the home, the folder among the caches that replaces one which tools find with no variable. */
const IN_HOME = {
  ".cache": "xdg",
  ".npm": "npm",
  ".m2/repository": "maven",
  ".fontconfig": "fontconfig",
  ".matplotlib": "matplotlib",
  ".config/matplotlib": "matplotlib",
  ".config/libreoffice": "libreoffice",
  ".local/share/pnpm/store": "pnpm",
};

/** Shows the caches that are kept in the real folder `caches`, and points the variables in `env` at them. */
export function provideCaches(draft: Draft, caches: string, env: Environment): void {
  const { home, view, confinement } = draft;
  const inside = IS_LINUX ? `${INSIDE}/cache` : join(caches, "tools");
  const cargoHome = env.CARGO_HOME ?? join(home, ".cargo");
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

  for (const [name, cache] of Object.entries(IN_HOME)) {
    const path = join(home, name);
    const isNamed = view.shows(path) && view.mounts.has(path);
    const canMount = statOf(path)?.isDirectory() || view.at(dirname(path)).kind === "empty";
    if (canMount && !isNamed && view.at(path).kind !== "link") mountAt(path, join("home", cache));
  }
  for (const name of INSTALLED_IN_CACHE) {
    const path = join(home, ".cache", name);
    if (statOf(path)?.isDirectory()) view.set(path, READ_ONLY);
  }
  // Tools must find the same cache by the variable as by its usual path.
  const usual = join(home, ".cache");
  if (view.at(usual).kind === "substitute" && !confinement.env.XDG_CACHE_HOME) env.XDG_CACHE_HOME = usual;

  // Cargo also reads `.cargo` in every folder above the project, so the user's mirrors apply from the root.
  const cargoSettings = readExact(join(cargoHome, "config.toml")) ?? readExact(join(cargoHome, "config"));
  if (cargoSettings) showContent(draft, "/.cargo/config.toml", withoutLogins(cargoSettings.toString()));
}
