// Where OpenClaw keeps its settings, and our entries in them.
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { JsonObject } from "../../../core/base/json.ts";
import { sectionOf } from "../shared/settings.ts";

export const stateDir = () => process.env.OPENCLAW_STATE_DIR || join(homedir(), ".openclaw");
export const configFile = () => process.env.OPENCLAW_CONFIG_PATH || join(stateDir(), "openclaw.json");

const PLUGIN = fileURLToPath(new URL(".", import.meta.url)).replace(/\/$/, "");

/**
 * Adds our plugin to OpenClaw's settings, in place of any copy from an earlier run. `unusualFile` is the settings file,
 * if review would not recognise it by its name and so must be told to protect it.
 */
export function connectOpenClaw(settings: JsonObject, credential: string, unusualFile?: string): void {
  const plugins = sectionOf(settings, "plugins");
  const load = sectionOf(plugins, "load");
  const entry = sectionOf(plugins, "entries", "skillguard");

  load.paths = [
    ...[load.paths ?? []].flat().filter((path) => !String(path).endsWith("/adapters/hosts/openclaw")),
    PLUGIN,
  ];
  // Creating an allow list where there is none would shut out every other plugin.
  if (Array.isArray(plugins.allow) && !plugins.allow.includes("skillguard")) plugins.allow.push("skillguard");
  entry.enabled = true;
  // Without this the hook that carries the user's request never fires, and nothing says so.
  sectionOf(entry, "hooks").allowConversationAccess = true;
  Object.assign(sectionOf(entry, "config"), { credential }, unusualFile && { settings_file: unusualFile });
}
