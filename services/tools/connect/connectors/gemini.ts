import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { geminiDir, trustFile } from "../../../../adapters/hosts/gemini/folders.ts";
import { connectGemini, EVENTS, HOOK_NAME } from "../../../../adapters/hosts/gemini/settings.ts";
import {
  hasOwnSandbox,
  readCommented,
  type SettingsLayer,
  settingsInForce,
  valuesOf,
} from "../../../../adapters/hosts/gemini/settings-in-force.ts";
import { isWithin, realPath } from "../../../../adapters/hosts/shared/files.ts";
import { ourHooksFor } from "../../../../adapters/hosts/shared/hook-settings.ts";
import { isObject } from "../../../../core/base/json.ts";
import { formatList } from "../../../../core/base/text.ts";
import { type CheckResult, failure, ok, warning } from "../../doctor/check.ts";
import type { Connector } from "../connector.ts";
import { removeHooks } from "../json-removal.ts";
import { jsonEntries } from "../json-settings.ts";
import { missingFile } from "./hook-files.ts";

export const GEMINI_CONNECTOR: Connector = {
  role: "host",
  usualFile: () => join(geminiDir(), "settings.json"),
  entries: jsonEntries(connectGemini, (settings) => removeHooks(settings, "gemini")),
  advice: () => ["Gemini CLI runs no hook in a folder that you have not trusted, so it is not guarded there."],
  check: checkHooks,
};

const RECONNECT = "skillguard connect gemini --credential FILE --write";

/** Checks that our hooks are in force in the current folder. */
function checkHooks(): CheckResult {
  if (!existsSync(geminiDir())) return ok("Gemini CLI is not set up for this user");
  const folder = process.cwd();
  const layers = settingsInForce(folder);
  const hooksFor = (event: string) => layers.flatMap(({ settings }) => ourHooksFor("gemini", event, settings));
  const missing = EVENTS.filter((event) => hooksFor(event).length === 0);
  if (missing.length === EVENTS.length)
    return ok("Gemini CLI is not connected for this user, so its tool calls are not reviewed");
  if (missing.length > 0) return failure(`Gemini CLI has no hook for ${formatList(missing, "or")}`, RECONNECT);

  const [enabled] = valuesOf("hooksConfig.enabled", layers);
  if (enabled?.value === false)
    return failure(
      `${enabled.file} sets hooksConfig.enabled to false, so Gemini CLI runs unguarded`,
      "Remove that setting",
    );
  const disabled = valuesOf("hooksConfig.disabled", layers).find(({ value }) => [value].flat().includes(HOOK_NAME));
  if (disabled)
    return failure(
      `${disabled.file} lists ${HOOK_NAME} in hooksConfig.disabled, so Gemini CLI runs unguarded`,
      "Take it out of that list",
    );
  const gone = missingFile(EVENTS.flatMap(hooksFor));
  if (gone) return failure(`the hooks need ${gone}, which is gone, so Gemini CLI can do nothing`, RECONNECT);
  if (!isTrusted(folder, layers))
    return warning(
      `Gemini CLI does not trust ${folder}, so it runs no hook there`,
      "If you use Gemini CLI in this folder, start it and type /permissions to trust the folder",
    );
  const sandbox = hasOwnSandbox(layers) ? ". Its own sandbox is on, so the containment rule applies" : "";
  return ok(`the hooks are in force in this folder${sandbox}`);
}

/** Follows Gemini CLI: of the rules that cover a folder, the one with the longest path decides. */
function isTrusted(folder: string, layers: SettingsLayer[]): boolean {
  if (process.env.GEMINI_CLI_TRUST_WORKSPACE) return process.env.GEMINI_CLI_TRUST_WORKSPACE === "true";
  const besideProject = layers.filter(
    ({ file }) => file !== join(folder, ".gemini/settings.json") || dirname(file) === geminiDir(),
  );
  if (valuesOf("security.folderTrust.enabled", besideProject)[0]?.value === false) return true;
  const rules = readCommented(trustFile());
  const [[, level] = []] = Object.entries(isObject(rules) ? rules : {})
    .filter(([path, level]) => isWithin(realPath(level === "TRUST_PARENT" ? dirname(path) : path), realPath(folder)))
    .sort(([a], [b]) => b.length - a.length);
  return level === "TRUST_FOLDER" || level === "TRUST_PARENT";
}
