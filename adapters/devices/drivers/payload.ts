import { isObject, type Json, type JsonObject, readPath } from "../../../core/base/json.ts";
import { formatList, show, unknownNameMessage } from "../../../core/base/text.ts";
import { parseJson } from "../../../core/input/json-text.ts";

/** Parses a payload as a JSON object, or throws. */
export function objectIn(text: string): JsonObject {
  const value = parseJson(text, "the payload");
  if (!isObject(value)) throw new Error("the payload is not a JSON object");
  return value;
}

/**
 * Returns the whole payload or, with `property`, one field of its JSON. An empty payload gives null.
 * A missing field throws, because firmware such as Tasmota leaves out a probe that has failed.
 * On a topic that `isShared` with other kinds of message, a missing field gives undefined.
 */
export function valueIn(text: string, property: string | undefined, isShared = false): Json | undefined {
  if (text.trim() === "") return null;
  if (property === undefined) return text.trim();
  const fields = objectIn(text);
  const value = readPath(fields, property.split("."));
  if (value === undefined && !isShared) throw new Error(unknownNameMessage("property", property, Object.keys(fields)));
  return value;
}

export const numberOrNothing = (value: Json | undefined) => (typeof value === "number" ? value : undefined);

/** Looks up what a device said in a table of `words`. Throws if it is not there. */
export function meaningOf<Meaning>(words: Record<string, Meaning>, said: Json): Meaning {
  const word = typeof said === "object" ? JSON.stringify(said) : String(said);
  if (!Object.hasOwn(words, word))
    throw new Error(
      `${show(said)} is not a state that this driver knows; it knows ${formatList(Object.keys(words), "and")}`,
    );
  return words[word] as Meaning;
}

export const ON_OFF = { ON: "on", OFF: "off" };
