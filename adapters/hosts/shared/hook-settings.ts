// Our entries in a host's `hooks` setting. Claude Code, Codex and Gemini CLI lay it out alike: each event has a list of
// groups, and each group has a list of hooks.
import { isObject, type Json, type JsonObject, readPath } from "../../../core/base/json.ts";
import { singleQuoted } from "../../../core/base/single-quoted.ts";
import { sectionOf } from "./settings.ts";

/** Matches each word at the start of a line that `singleQuoted` wrote. */
const QUOTED_WORD = /'((?:[^']|'\\'')*)' /gy;

/** Whether a hook runs our program for this host, from whichever installation. */
export const isHookOf = (host: string, hook: Json) =>
  String(readPath(hook, ["command"])).includes(`/adapters/hosts/${host}/hook.js`);

/** Lists our hooks for one event. */
export const ourHooksFor = (host: string, event: string, settings: Json | undefined): Json[] =>
  [readPath(settings, ["hooks", event]) ?? []]
    .flat()
    .flatMap((group) => readPath(group, ["hooks"]) ?? [])
    .filter((hook) => isHookOf(host, hook));

/** Returns the shell line that starts a hook. `unusualFile` is a settings file that review must be told to protect. */
export const hookCommand = (program: string, credential: string, unusualFile?: string) =>
  [process.execPath, program, credential, ...(unusualFile ? ["--settings", unusualFile] : [])]
    .map(singleQuoted)
    .join(" ");

/** Reads back the paths of Node, the hook and the credential from a line that `hookCommand` wrote. */
export const pathsInCommand = (command: string): string[] =>
  [...command.matchAll(QUOTED_WORD)].slice(0, 3).map(([, word = ""]) => word.replaceAll("'\\''", "'"));

/**
 * Makes a line say no if Node or the hook is missing, or is killed. Codex and Gemini CLI go ahead after exit code 2 unless
 * it comes with a reason. The second part is a command of its own, because the user's shell need not know `{ }`.
 */
export const orRefuse = (command: string) =>
  `${command} || /bin/sh -c 'echo "Skillguard could not check this, so it was stopped. Run skillguard doctor." >&2; exit 2'`;

/** Makes a line that only reports never fail. After a tool or a turn, exit code 2 hides the result or starts another turn. */
export const orIgnore = (command: string) => `${command} || true`;

/**
 * Sets our hook for each of these events. One from an earlier run is replaced where it stands, because Codex remembers
 * which hooks the user trusts by their places in the list.
 */
export function putHooks(settings: JsonObject, host: string, byEvent: Record<string, JsonObject>): void {
  const hooks = sectionOf(settings, "hooks");
  for (const [event, hook] of Object.entries(byEvent)) {
    const groups = hooks[event] ?? [];
    if (!Array.isArray(groups)) throw new Error(`hooks.${event} is not a list`);
    const others = groups.map((group) => withoutOurs(host, group));
    const place = others.includes(undefined) ? others.indexOf(undefined) : others.length;
    others[place] = { hooks: [{ type: "command", ...hook }] };
    hooks[event] = others.filter((group) => group !== undefined);
  }
}

/** Returns a group without our hooks, or undefined if it held no other. */
export function withoutOurs(host: string, group: Json): Json | undefined {
  if (!isObject(group) || !Array.isArray(group.hooks)) return group;
  const theirs = group.hooks.filter((hook) => !isHookOf(host, hook));
  if (theirs.length === group.hooks.length) return group;
  return theirs.length === 0 ? undefined : { ...group, hooks: theirs };
}

/** Rows for `putHooks`, all with the same hook. */
export const forEvents = (events: string[], hook: JsonObject) =>
  Object.fromEntries(events.map((event) => [event, hook]));
