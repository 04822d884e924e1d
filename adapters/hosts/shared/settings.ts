import { isObject, type Json, type JsonObject } from "../../../core/base/json.ts";

/** The object at this path in a host's settings, made if it is not there. Anything else in its place is left, and throws. */
export function sectionOf(settings: JsonObject, ...path: string[]): JsonObject {
  return path.reduce((holder, key) => {
    holder[key] ??= {};
    const section: Json = holder[key];
    if (!isObject(section)) throw new Error(`${key} is not an object`);
    return section;
  }, settings);
}
