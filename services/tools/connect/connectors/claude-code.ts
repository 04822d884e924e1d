import { existsSync } from "node:fs";
import { join } from "node:path";
import { configDir, managedFile } from "../../../../adapters/hosts/claude-code/folders.ts";
import { connectClaudeCode, hasOurHook, ourHooksIn } from "../../../../adapters/hosts/claude-code/settings.ts";
import { type SettingsLayer, settingsInForce } from "../../../../adapters/hosts/claude-code/settings-in-force.ts";
import { readPath } from "../../../../core/base/json.ts";
import { shellWord } from "../../../../core/base/text.ts";
import { type CheckResult, failure, ok, warning } from "../../doctor/check.ts";
import type { Connector } from "../connector.ts";
import { removeHooks } from "../json-removal.ts";
import { jsonEntries, plainJsonAdvice } from "../json-settings.ts";
import { missingFile } from "./hook-files.ts";

export const CLAUDE_CODE_CONNECTOR: Connector = {
  role: "host",
  usualFile: () => join(configDir(), "settings.json"),
  entries: jsonEntries(connectClaudeCode, (settings) => removeHooks(settings, "claude-code")),
  advice: (credential, file) => [
    ...plainJsonAdvice(file),
    ...(file && isManagedSettings(file) ? [] : offerManagedSettings(credential)),
  ],
  check: checkHooks,
};

export const isManagedSettings = (file: string) => /\/managed-settings(\.json$|\.d\/)/.test(file);

const offerManagedSettings = (credential: string) => [
  "A project can switch these hooks off with disableAllHooks. It cannot if they are in managed settings instead:",
  `  sudo skillguard connect claude-code --credential '${credential}' --write '${managedFile()}'`,
  "Claude Code is never guarded when it is started with --bare.",
];

const fileThatSets = (key: string, layers: SettingsLayer[]) =>
  layers.find(({ settings }) => readPath(settings, [key]) === true)?.origin;

/** Checks that our hooks are in force, from the managed settings, this user's, and those of the project in this folder. */
function checkHooks(): CheckResult {
  if (!existsSync(configDir())) return ok("Claude Code is not set up for this user");
  const layers = settingsInForce(process.cwd());
  const managed = layers.filter(({ source }) => source === "managed");
  const isManaged = managed.some(({ settings }) => hasOurHook(settings));
  if (!layers.some(({ settings }) => hasOurHook(settings)))
    return ok("Claude Code is not connected for this user, so its tool calls are not reviewed");

  const useManaged = `sudo skillguard connect claude-code --credential FILE --write '${managedFile()}'`;
  const disabledBy = fileThatSets("disableAllHooks", isManaged ? managed : layers);
  if (disabledBy)
    return failure(`${disabledBy} sets disableAllHooks, so Claude Code runs unguarded`, "Remove that setting");
  const restrictedBy = isManaged ? undefined : fileThatSets("allowManagedHooksOnly", managed);
  if (restrictedBy)
    return failure(`${restrictedBy} sets allowManagedHooksOnly, so Claude Code runs unguarded`, useManaged);
  const broken = layers
    .map(({ origin, settings }) => ({ origin, gone: missingFile(ourHooksIn(settings)) }))
    .find(({ gone }) => gone);
  if (broken)
    return failure(
      `the hooks need ${broken.gone}, which is gone, so Claude Code can do nothing`,
      `skillguard connect claude-code --credential FILE --write ${shellWord(broken.origin)}`,
    );

  const skillShell = fileThatSets("disableSkillShellExecution", layers)
    ? ""
    : ". Skills may run shell as they load; disableSkillShellExecution stops that";
  return isManaged
    ? ok(`the hooks are in managed settings, though not in force under --bare${skillShell}`)
    : warning(`a project's disableAllHooks, --safe-mode or --bare would switch the hooks off${skillShell}`, useManaged);
}
