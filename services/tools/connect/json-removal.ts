// Removes our entries from parsed settings, together with any section that held nothing else.
import { withoutOurs } from "../../../adapters/hosts/shared/hook-settings.ts";
import { isObject, type Json, type JsonObject, readPath } from "../../../core/base/json.ts";

/** Removes the value at a path, if there is one. */
export function removeAt(settings: JsonObject, path: string[]): void {
  const [key, above] = [path.at(-1), path.slice(0, -1)];
  const section = readPath(settings, above);
  if (key === undefined || !isObject(section) || !(key in section)) return;
  delete section[key];
  if (Object.keys(section).length === 0) removeAt(settings, above);
}

/** Removes our items from the list at a path. */
export function removeItems(settings: JsonObject, path: string[], isOurs: (item: Json) => boolean): void {
  const list = readPath(settings, path);
  if (!Array.isArray(list) || !list.some(isOurs)) return;
  list.splice(0, list.length, ...list.filter((item) => !isOurs(item)));
  if (list.length === 0) removeAt(settings, path);
}

/** Removes our hooks from every event, in the layout that Claude Code, Codex and Gemini CLI share. */
export function removeHooks(settings: JsonObject, host: string): void {
  const hooks = isObject(settings.hooks) ? settings.hooks : {};
  for (const [event, groups] of Object.entries(hooks)) {
    if (!Array.isArray(groups) || groups.length === 0) continue;
    const theirs = groups.map((group) => withoutOurs(host, group)).filter((group) => group !== undefined);
    if (theirs.length > 0) hooks[event] = theirs;
    else removeAt(settings, ["hooks", event]);
  }
}
