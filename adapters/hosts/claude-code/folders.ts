// Where Claude Code keeps its settings on this machine.
import { homedir } from "node:os";
import { join } from "node:path";

export const configDir = () => process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude");

/** The folder of an administrator's settings. A project cannot switch off the hooks in them. */
export const managedDir = () =>
  process.env.CLAUDE_CODE_MANAGED_SETTINGS_PATH ||
  (process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code");

/** The file among the managed settings that `connect` suggests for our hooks. */
export const managedFile = () => join(managedDir(), "managed-settings.d/skillguard.json");
