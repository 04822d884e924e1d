// Removes our entries from parsed settings, together with any section that held nothing else.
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
  const isOurs = (hook: Json) => String(readPath(hook, ["command"])).includes(`/adapters/hosts/${host}/hook.js`);
  for (const [event, groups] of Object.entries(isObject(settings.hooks) ? settings.hooks : {})) {
    const ours = (Array.isArray(groups) ? groups : []).filter(isObject).filter((group) => group.hooks !== undefined);
    for (const group of ours) removeItems(group, ["hooks"], isOurs);
    removeItems(settings, ["hooks", event], (group) => isObject(group) && ours.includes(group) && !group.hooks);
  }
}
