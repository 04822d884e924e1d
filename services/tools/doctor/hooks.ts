// Checks for the settings with which Claude Code would run unguarded, and say nothing.
import { existsSync } from "node:fs";
import { configDir, managedFile } from "../../../adapters/hosts/claude-code/folders.ts";
import { hasOurHook } from "../../../adapters/hosts/claude-code/settings.ts";
import { type SettingsLayer, settingsInForce } from "../../../adapters/hosts/claude-code/settings-in-force.ts";
import { readPath } from "../../../core/base/json.ts";
import { type Check, failure, ok, warning } from "./check.ts";

const fileThatSets = (key: string, layers: SettingsLayer[]) =>
  layers.find(({ settings }) => readPath(settings, [key]) === true)?.origin;

/** Checks that our hooks are in force, from the managed settings, this user's, and those of the project in this folder. */
export const claudeCodeHooks: Check = () => {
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

  const skillShell = fileThatSets("disableSkillShellExecution", layers)
    ? ""
    : ". Skills may run shell as they load; disableSkillShellExecution stops that";
  return isManaged
    ? ok(`the hooks are in managed settings, though not in force under --bare${skillShell}`)
    : warning(`a project's disableAllHooks, --safe-mode or --bare would switch the hooks off${skillShell}`, useManaged);
};
