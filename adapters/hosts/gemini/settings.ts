// Our entries in Gemini CLI's settings file.
import { fileURLToPath } from "node:url";
import { type JsonObject, readPath } from "../../../core/base/json.ts";
import { forEvents, hookCommand, orIgnore, orRefuse, putHooks } from "../shared/hook-settings.ts";

const HOOK = fileURLToPath(new URL("./hook.js", import.meta.url));
/** The events that can stop something, and those that only report. */
const GUARDING = ["BeforeAgent", "BeforeTool"];
const REPORTING = ["AfterTool", "AfterAgent"];
export const EVENTS = [...GUARDING, ...REPORTING];

/** The name under which `/hooks` lists ours. */
export const HOOK_NAME = "skillguard";

/** Gemini CLI goes ahead when a hook times out. So it gets the longest timeout that it can take, and the hook times itself. */
const NEVER_MS = 2 ** 31 - 1;

/** Adds our hooks, in place of any from an earlier run. */
export function connectGemini(settings: JsonObject, credential: string, unusualFile?: string): void {
  if (readPath(settings, ["hooksConfig", "enabled"]) === false)
    throw new Error("it sets hooksConfig.enabled to false, with which nothing would be guarded");
  const command = hookCommand(HOOK, credential, unusualFile);
  putHooks(settings, "gemini", {
    ...forEvents(GUARDING, { name: HOOK_NAME, command: orRefuse(command), timeout: NEVER_MS }),
    ...forEvents(REPORTING, { name: HOOK_NAME, command: orIgnore(command) }),
  });
}
