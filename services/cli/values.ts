import type { Json } from "../../core/base/json.ts";
import { parseJson } from "../../core/input/json-text.ts";

/** Reads a value that was typed at a shell: as JSON if it parses, and otherwise as the text itself. */
export function looseValue(text: string): Json {
  try {
    return parseJson(text, "the value");
  } catch {
    return text;
  }
}
