// Reads the settings under which Gemini CLI runs in a workspace.
import { readFileSync } from "node:fs";
import { parse } from "jsonc-parser";
import { type Json, readPath } from "../../../core/base/json.ts";
import { attempt } from "../shared/files.ts";
import { settingsFiles } from "./folders.ts";

export interface SettingsLayer {
  file: string;
  settings: Json | undefined;
}

/** Reads one of Gemini CLI's JSON files, which may have comments. */
export const readCommented = (file: string) => attempt((): Json => parse(readFileSync(file, "utf8")));

/** An earlier layer overrides a later one. */
export const settingsInForce = (workspace: string): SettingsLayer[] =>
  settingsFiles(workspace).map((file) => ({ file, settings: readCommented(file) }));

/** Lists what each layer sets a key such as `tools.exclude` to. The first is the one that wins. */
export const valuesOf = (key: string, layers: SettingsLayer[]) =>
  layers.flatMap(({ file, settings }) => {
    const value = readPath(settings, key.split("."));
    return value === undefined ? [] : [{ file, value }];
  });

/** Lists the items of a list that the layers add up. */
export const itemsOf = (key: string, layers: SettingsLayer[]) =>
  valuesOf(key, layers).flatMap(({ value }) => [value].flat().map(String));

/** Whether Gemini CLI runs commands in a sandbox of its own. It sets SANDBOX when the whole program is in one. */
export const hasOwnSandbox = (layers: SettingsLayer[]) =>
  Boolean(process.env.SANDBOX) || valuesOf("security.toolSandboxing", layers)[0]?.value === true;
