import { isObject, type Json, type JsonObject } from "../../../core/base/json.ts";
import { formatList, show } from "../../../core/base/text.ts";
import { parseJson } from "../../../core/input/json-text.ts";

/** Parses a payload as a JSON object, or throws. */
export function objectIn(text: string): JsonObject {
  const value = parseJson(text, "the payload");
  if (!isObject(value)) throw new Error("the payload is not a JSON object");
  return value;
}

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
