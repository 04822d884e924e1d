// Where package managers keep the user's and the system's choice of registry. A project's own config is never read.
import { dirname, join } from "node:path";
import type { UserSettings } from "../user-settings.ts";

interface Format {
  /** Returns the part of a file that names registries. Other URLs, such as a proxy's, must open nothing. */
  registries(text: string): string;
  /** For a file that the sandbox hides as a secret: returns what a call may see of it. */
  harmless?(text: string): string;
}

const VARIABLES = [
  "npm_config_(@.+:)?registry|YARN_REGISTRY|YARN_NPM_REGISTRY_SERVER|COREPACK_NPM_REGISTRY|BUN_CONFIG_REGISTRY",
  "PIP_(EXTRA_)?INDEX_URL|PIP_FIND_LINKS|PIPENV_PYPI_MIRROR|UV_(DEFAULT_)?INDEX|UV_(EXTRA_)?INDEX_URL|UV_FIND_LINKS",
  "GOPROXY|GOSUMDB|CARGO_REGISTRIES_\\w+_INDEX|BUNDLE_MIRROR__.+|CONDA_CHANNELS|CONDA_CHANNEL_ALIAS",
  "PUB_HOSTED_URL|HEX_MIRROR|MVNW_REPOURL",
];

export const REGISTRY_VARIABLE = new RegExp(`^(${VARIABLES.join("|")})$`, "i");

const indentOf = (line: string) => line.search(/\S/);

/** Picks the settings whose keys match, with the lines that continue them. That suits INI, YAML and TOML alike. */
function settings(keys: string): (text: string) => string {
  const key = new RegExp(`^\\s*["']?(${keys})["']?\\s*[=:\\s]`, "i");
  return (text) => {
    let indent: number | undefined;
    const lines = text.split(/\r?\n/).filter((line) => /^\s*[^\s#;]/.test(line));
    const picked = lines.filter((line) => {
      const continues = indent !== undefined && (indentOf(line) > indent || /^\s*- /.test(line));
      if (!continues) indent = key.test(line) ? indentOf(line) : undefined;
      return indent !== undefined;
    });
    return picked.map((line) => `${line.replace(/\s[#;].*/, "")}\n`).join("");
  };
}

/** Picks the lines that match, in a format that has no continued lines. */
const lines = (pattern: RegExp) => (text: string) =>
  (text.match(pattern) ?? []).map((line) => `${line.replace(/\s[#;].*/, "")}\n`).join("");

/** Picks an XML element. */
const element = (name: string) => (text: string) =>
  new RegExp(`<${name}>.*?</${name}>`, "s").exec(text.replace(/<!--.*?-->/gs, ""))?.[0] ?? "";

const npmRegistries = lines(/^[ \t]*(@[\w.-]+:)?registry[ \t]*=.*/gim);
/** Switches such as `ignore-scripts=true` are kept, because the user may rely on them for safety. */
const npmSwitches = lines(
  /^[ \t]*([a-z][a-z-]*[ \t]*=[ \t]*(true|false|\d{1,5})[ \t\r]*$|(cafile|before|save-prefix)[ \t]*=.*)/gim,
);
const [mavenMirrors, nugetSources] = [element("mirrors"), element("packageSources")];
const bundlerMirrors = lines(/^"?BUNDLE_MIRROR__.*/gm);

const FORMATS = {
  npm: { registries: npmRegistries, harmless: (text) => npmRegistries(text) + npmSwitches(text) },
  yarn: { registries: settings("(@[\\w.-]+:)?registry|npmRegistryServer") },
  pip: { registries: settings("(extra[-_])?index[-_]url|find[-_]links") },
  uv: { registries: settings("url|index|(extra-)?index-url|find-links") },
  go: { registries: settings("GOPROXY|GOSUMDB") },
  cargo: { registries: lines(/^[^#\n]*\b(registry|index)\s*=\s*["'][^"']*/gm) },
  conda: { registries: settings("(default_|custom_|custom_multi|mirrored_)?channels|channel_alias") },
  gem: { registries: settings(":?sources") },
  bundler: { registries: bundlerMirrors, harmless: (text) => `---\n${bundlerMirrors(text)}` },
  composer: { registries: lines(/"url"\s*:\s*"[^"]*"/g) },
  maven: { registries: mavenMirrors, harmless: (text) => `<settings>${mavenMirrors(text)}</settings>\n` },
  nuget: { registries: nugetSources, harmless: (text) => `<configuration>${nugetSources(text)}</configuration>\n` },
} satisfies Record<string, Format>;

/** Returns the config files that may exist. */
export function configFilesOf({ env, home }: UserSettings): { path: string; format: Format }[] {
  const config = env.XDG_CONFIG_HOME || join(home, ".config");
  const macConfig = join(home, "Library/Application Support");
  const cargo = env.CARGO_HOME || join(home, ".cargo");
  const npm = (key: string) => env[`npm_config_${key}`] || env[`NPM_CONFIG_${key.toUpperCase()}`];
  const nodePrefix = npm("prefix") || dirname(dirname(process.execPath));

  const paths: Record<keyof typeof FORMATS, (string | undefined)[]> = {
    npm: [
      npm("userconfig") || `${home}/.npmrc`,
      npm("globalconfig") || `${nodePrefix}/etc/npmrc`,
      ...["/etc/npmrc", `${config}/pnpm/rc`],
    ],
    yarn: [`${home}/.yarnrc`, `${home}/.yarnrc.yml`],
    pip: [
      env.PIP_CONFIG_FILE,
      ...[config, macConfig, "/etc/xdg"].map((folder) => `${folder}/pip/pip.conf`),
      ...[`${home}/.pip/pip.conf`, "/etc/pip.conf"],
    ],
    uv: [env.UV_CONFIG_FILE, `${config}/uv/uv.toml`, "/etc/uv/uv.toml"],
    go: env.GOENV ? [env.GOENV] : [`${config}/go/env`, `${macConfig}/go/env`],
    cargo: [`${cargo}/config.toml`, `${cargo}/config`],
    conda: [env.CONDARC, `${home}/.condarc`, `${home}/.mambarc`, `${config}/conda/.condarc`, "/etc/conda/.condarc"],
    gem: [`${home}/.gemrc`, `${config}/gem/gemrc`, "/etc/gemrc"],
    bundler: [`${home}/.bundle/config`],
    composer: [`${config}/composer/config.json`, `${home}/.composer/config.json`],
    maven: [`${home}/.m2/settings.xml`],
    nuget: [`${home}/.nuget/NuGet/NuGet.Config`],
  };
  return Object.entries(FORMATS).flatMap(([name, format]) =>
    paths[name as keyof typeof FORMATS].flatMap((path) => (path ? { path, format } : [])),
  );
}
