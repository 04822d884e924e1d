// Our entries in Claude Code's settings file.
import { fileURLToPath } from "node:url";
import type { Json, JsonObject } from "../../../core/base/json.ts";
import { forEvents, hookCommand, ourHooksFor, putHooks } from "../shared/hook-settings.ts";
import { DEFAULT_DEADLINE_SEC } from "../shared/review-call.ts";

const HOOK = fileURLToPath(new URL("./hook.js", import.meta.url));
/** The events that can stop something, and those that only report. */
const GUARDING = ["UserPromptSubmit", "UserPromptExpansion", "PreToolUse", "PreSkillShellCommand"];
const REPORTING = ["PostToolUse", "PostToolUseFailure", "Stop"];

/** Lists our hooks in these settings. */
export const ourHooksIn = (settings: Json | undefined) =>
  [...GUARDING, ...REPORTING].flatMap((event) => ourHooksFor("claude-code", event, settings));

/** Whether these settings have our hook review tool calls. */
export const hasOurHook = (settings: Json | undefined) => ourHooksFor("claude-code", "PreToolUse", settings).length > 0;

/**
 * Adds our hooks to Claude Code's settings, in place of any from an earlier run. `unusualFile` is the settings file,
 * if review would not recognise it by its name and so must be told to protect it.
 */
export function connectClaudeCode(settings: JsonObject, credential: string, unusualFile?: string): void {
  if (settings.disableAllHooks) throw new Error("it sets disableAllHooks, with which nothing would be guarded");
  const command = hookCommand(HOOK, credential, unusualFile);
  // `|| exit 2` blocks if Node itself cannot start, on versions that do not know onFailure.
  const guarding = { command: `${command} || exit 2`, timeout: DEFAULT_DEADLINE_SEC + 30, onFailure: "block" };
  putHooks(settings, "claude-code", { ...forEvents(GUARDING, guarding), ...forEvents(REPORTING, { command }) });
}
