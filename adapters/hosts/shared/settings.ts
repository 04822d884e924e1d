import { isObject, type Json, type JsonObject } from "../../../core/base/json.ts";

/** Returns the object at this path in a host's settings, and creates it if it is missing. Throws if the value is no object. */
export function sectionOf(settings: JsonObject, ...path: string[]): JsonObject {
  return path.reduce((parent, key) => {
    parent[key] ??= {};
    const section: Json = parent[key];
    if (!isObject(section)) throw new Error(`${key} is not an object`);
    return section;
  }, settings);
}
