import type { Json } from "../../core/base/json.ts";
import { parseJson } from "../../core/input/json-text.ts";

/** A value as typed at a shell: JSON if it is JSON, and otherwise the text itself. */
export function looseValue(text: string): Json {
  try {
    return parseJson(text, "the value");
  } catch {
    return text;
  }
}
