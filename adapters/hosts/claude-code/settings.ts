// Our entries in Claude Code's settings file.
import { fileURLToPath } from "node:url";
import { isObject, type Json, type JsonObject, readPath } from "../../../core/base/json.ts";
import { DEFAULT_DEADLINE_SEC } from "../shared/review-call.ts";
import { sectionOf } from "../shared/settings.ts";

const HOOK = fileURLToPath(new URL("./hook.js", import.meta.url));
/** The events that can stop something, and those that only report. */
const GUARDING = ["UserPromptSubmit", "UserPromptExpansion", "PreToolUse", "PreSkillShellCommand"];
const REPORTING = ["PostToolUse", "PostToolUseFailure", "Stop"];

const quoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;
const isOurs = (hook: Json) => isObject(hook) && String(hook.command).includes("/adapters/hosts/claude-code/hook.js");

/** Whether these settings have our hook review tool calls. */
export function hasOurHook(settings: Json | undefined): boolean {
  const groups = [readPath(settings, ["hooks", "PreToolUse"]) ?? []].flat();
  return groups.flatMap((group) => readPath(group, ["hooks"]) ?? []).some(isOurs);
}

/**
 * Adds our hooks to Claude Code's settings, in place of any from an earlier run. `unusualFile` is the settings file,
 * if review would not recognise it by its name and so must be told to protect it.
 */
export function connectClaudeCode(settings: JsonObject, credential: string, unusualFile?: string): void {
  if (settings.disableAllHooks) throw new Error("it sets disableAllHooks, with which nothing would be guarded");
  const hooks = sectionOf(settings, "hooks");
  const command = [process.execPath, HOOK, credential, ...(unusualFile ? ["--settings", unusualFile] : [])]
    .map(quoted)
    .join(" ");

  for (const event of [...GUARDING, ...REPORTING]) {
    const groups = hooks[event] ?? [];
    if (!Array.isArray(groups)) throw new Error(`hooks.${event} is not a list`);
    const others = groups.flatMap((group): Json[] => {
      if (!isObject(group) || !Array.isArray(group.hooks) || !group.hooks.some(isOurs)) return [group];
      return group.hooks.every(isOurs) ? [] : [{ ...group, hooks: group.hooks.filter((hook) => !isOurs(hook)) }];
    });
    // `|| exit 2` blocks if Node itself cannot start, on versions that do not know onFailure.
    const guarding = { command: `${command} || exit 2`, timeout: DEFAULT_DEADLINE_SEC + 30, onFailure: "block" };
    hooks[event] = [
      ...others,
      { hooks: [{ type: "command", ...(GUARDING.includes(event) ? guarding : { command }) }] },
    ];
  }
}
