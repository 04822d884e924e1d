// Reads the settings that Claude Code is running with, as far as they are in files or on its command line.
import { existsSync, readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Json, readPath } from "../../../core/base/json.ts";
import { valuesOfFlag } from "../shared/command-line.ts";
import { ancestorsOf, attempt, readJson } from "../shared/files.ts";
import { configDir, managedDir } from "./folders.ts";

export interface SettingsLayer {
  source: "managed" | "flag" | "local" | "project" | "user";
  /** The file, or the flag, that the settings come from. */
  origin: string;
  /** The folder that a rule's path starts from, if it begins with one slash. */
  root: string;
  settings: Json;
}

/** Lists the layers of settings for a project, the strongest first. */
export function settingsInForce(workspace: string): SettingsLayer[] {
  const layer = (source: SettingsLayer["source"], origin: string, root: string, settings = readJson(origin)) =>
    settings === undefined ? [] : [{ source, origin, root, settings }];
  const repository = ancestorsOf(workspace).find((folder) => existsSync(join(folder, ".git"))) ?? workspace;
  const chosen = valuesOfFlag("--setting-sources").flatMap((list) => list.split(","));

  return [
    ...managedFiles().flatMap((file) => layer("managed", file, workspace)),
    ...valuesOfFlag("--settings").flatMap((value) =>
      value.startsWith("{")
        ? layer("flag", "--settings", workspace, attempt((): Json => JSON.parse(value)) ?? {})
        : layer("flag", resolve(workspace, value), dirname(resolve(workspace, value))),
    ),
    ...[
      ...[...new Set([repository, workspace])].flatMap((folder) =>
        layer("local", join(folder, ".claude/settings.local.json"), workspace),
      ),
      ...layer("project", join(workspace, ".claude/settings.json"), workspace),
      ...layer("user", join(configDir(), "settings.json"), configDir()),
    ].filter(({ source }) => chosen.length === 0 || chosen.includes(source)),
  ];
}

/** Lists an administrator's settings files, the strongest first. */
function managedFiles(): string[] {
  const dropIns = join(managedDir(), "managed-settings.d");
  const names = (attempt(() => readdirSync(dropIns)) ?? []).filter((name) => /^[^.].*\.json$/.test(name));
  return [join(managedDir(), "managed-settings.json"), ...names.sort().map((name) => join(dropIns, name))].reverse();
}

/** Returns the layer that switches on Claude Code's own sandbox, unless a stronger one switches it off. */
export function ownSandboxIn(layers: SettingsLayer[]): SettingsLayer | undefined {
  const enabledIn = (layer?: SettingsLayer) => readPath(layer?.settings, ["sandbox", "enabled"]);
  const deciding = layers.find((layer) => enabledIn(layer) !== undefined);
  return enabledIn(deciding) === true ? deciding : undefined;
}
