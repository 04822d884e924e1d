// Checks for the settings with which Claude Code would run unguarded, and say nothing.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { configDir, managedDir, managedFile } from "../../../adapters/hosts/claude-code/folders.ts";
import { hasOurHook } from "../../../adapters/hosts/claude-code/settings.ts";
import { attempt } from "../../../adapters/hosts/shared/files.ts";
import { type Json, readPath } from "../../../core/base/json.ts";
import { type Check, failure, ok, warning } from "./check.ts";

interface SettingsFile {
  file: string;
  /** Undefined if the file is missing, or is not JSON. */
  settings: Json | undefined;
}

const read = (files: string[]): SettingsFile[] =>
  files.map((file) => ({ file, settings: attempt((): Json => JSON.parse(readFileSync(file, "utf8"))) }));

const fileThatSets = (key: string, files: SettingsFile[]) =>
  files.find(({ settings }) => readPath(settings, [key]) === true)?.file;

function managedFiles(): string[] {
  const dropIns = join(managedDir(), "managed-settings.d");
  const names = (attempt(() => readdirSync(dropIns)) ?? []).filter((name) => name.endsWith(".json"));
  return [join(managedDir(), "managed-settings.json"), ...names.map((name) => join(dropIns, name))];
}

/** Checks that our hooks are in force, from the managed settings, this user's, and those of the project in this folder. */
export const claudeCodeHooks: Check = () => {
  if (!existsSync(configDir())) return ok("Claude Code is not set up for this user");
  const managed = read(managedFiles());
  const own = read([join(configDir(), "settings.json"), ".claude/settings.json", ".claude/settings.local.json"]);
  const isManaged = managed.some(({ settings }) => hasOurHook(settings));
  if (!isManaged && !own.some(({ settings }) => hasOurHook(settings)))
    return ok("Claude Code is not connected for this user, so its tool calls are not reviewed");

  const useManaged = `sudo skillguard connect claude-code --credential FILE --write '${managedFile()}'`;
  const disabledBy = fileThatSets("disableAllHooks", isManaged ? managed : [...managed, ...own]);
  if (disabledBy)
    return failure(`${disabledBy} sets disableAllHooks, so Claude Code runs unguarded`, "Remove that setting");
  const restrictedBy = isManaged ? undefined : fileThatSets("allowManagedHooksOnly", managed);
  if (restrictedBy)
    return failure(`${restrictedBy} sets allowManagedHooksOnly, so Claude Code runs unguarded`, useManaged);

  const skillShell = fileThatSets("disableSkillShellExecution", [...managed, ...own])
    ? ""
    : ". Skills may run shell as they load; disableSkillShellExecution stops that";
  return isManaged
    ? ok(`the hooks are in managed settings, though not in force under --bare${skillShell}`)
    : warning(`a project's disableAllHooks, --safe-mode or --bare would switch the hooks off${skillShell}`, useManaged);
};
