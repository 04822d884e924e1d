import { join } from "node:path";
import { fromNpm } from "./command-line-host.ts";
import { cached } from "./conda.ts";
import { guardedHost, under } from "./guarded-host.ts";

const VERSION = "1.19.5";
const PREFIX = cached(`opencode-${VERSION}`);
/** The package `opencode-ai` only picks one of these, with an install script. */
const PACKAGE = `opencode-${process.platform}-${process.arch}`;
const OPENCODE = join(PREFIX, "node_modules", PACKAGE, "bin/opencode");

export async function installOpenCode() {
  await fromNpm("opencode", `${PACKAGE}@${VERSION}`);
}

const OFFLINE = Object.fromEntries(
  ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"].map((name) => [`OPENCODE_DISABLE_${name}`, "1"]),
);

/** OpenCode installs its plugin library from npm, unless the folder looks as if that had been done. */
const NOTHING_TO_INSTALL = {
  ".config/opencode/node_modules/.keep": "",
  ".config/opencode/package-lock.json": JSON.stringify({
    packages: { "": { dependencies: { "@opencode-ai/plugin": VERSION } } },
  }),
};

const settingsFor = (baseURL) => ({
  model: "scripted/agent",
  enabled_providers: ["scripted"],
  share: "disabled",
  provider: { scripted: { npm: "@ai-sdk/openai-compatible", options: { baseURL }, models: { agent: {} } } },
});

/** An OpenCode that `skillguard connect` has guarded. `personal` are files in its settings folder. */
export async function realOpenCode(scripts, { settings = {}, personal = {}, ...more } = {}) {
  const userFiles = (url) => ({
    ...NOTHING_TO_INSTALL,
    ...under(".config/opencode", personal),
    ".config/opencode/opencode.json": JSON.stringify({ ...settingsFor(url), ...settings }),
  });
  const host = await guardedHost("opencode", { scripts, userFiles, variables: OFFLINE, ...more });
  // OpenCode puts quotes around an argument that has a space.
  return { ...host, ask: (message, ...flags) => host.run(OPENCODE, "run", ...flags, ...message.split(" ")) };
}
