// Where Gemini CLI keeps its settings, policies and Skills on this machine.
import { homedir } from "node:os";
import { dirname, join } from "node:path";

const userHome = () => process.env.GEMINI_CLI_HOME || homedir();

export const SYSTEM_FOLDER =
  process.platform === "darwin" ? "/Library/Application Support/GeminiCli" : "/etc/gemini-cli";

export const geminiDir = () => join(userHome(), ".gemini");

export const trustFile = () => process.env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(geminiDir(), "trustedFolders.json");

/** The settings files that apply to a workspace. An earlier one overrides a later one. */
export function settingsFiles(workspace: string): string[] {
  const system = process.env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(SYSTEM_FOLDER, "settings.json");
  const defaults = process.env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(dirname(system), "system-defaults.json");
  return [system, join(workspace, ".gemini/settings.json"), join(geminiDir(), "settings.json"), defaults];
}

export const skillRoots = (workspace: string) => [
  ...[workspace, userHome()].flatMap((folder) => [join(folder, ".gemini/skills"), join(folder, ".agents/skills")]),
  join(geminiDir(), "extensions"),
];
