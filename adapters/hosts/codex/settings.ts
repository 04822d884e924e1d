// Our entries in Codex's hooks.json.
import { fileURLToPath } from "node:url";
import type { JsonObject } from "../../../core/base/json.ts";
import { forEvents, hookCommand, orIgnore, orRefuse, putHooks } from "../shared/hook-settings.ts";
import { DEFAULT_DEADLINE_SEC } from "../shared/review-call.ts";

const HOOK = fileURLToPath(new URL("./hook.js", import.meta.url));
/** The events that can stop something, and those that only report. */
const GUARDING = ["UserPromptSubmit", "PreToolUse"];
const REPORTING = ["PostToolUse", "Stop"];
export const EVENTS = [...GUARDING, ...REPORTING];

/** Adds our hooks, in place of any from an earlier run. Codex skips them until the user has trusted them. */
export function connectCodex(settings: JsonObject, credential: string, unusualFile?: string): void {
  const command = hookCommand(HOOK, credential, unusualFile);
  putHooks(settings, "codex", {
    // Without onFailure, Codex goes ahead when a hook times out.
    ...forEvents(GUARDING, { command: orRefuse(command), timeout: DEFAULT_DEADLINE_SEC + 30, onFailure: "block" }),
    ...forEvents(REPORTING, { command: orIgnore(command) }),
  });
}
