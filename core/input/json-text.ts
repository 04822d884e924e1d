import { messageOf, SkillguardError } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import { findLimitBreach } from "./json-limits.ts";

/** Parses untrusted JSON, within the limits of json-limits.ts. `what` names the text in error messages. */
export function parseJson(text: string, what: string, options?: { allowProto: boolean }): Json {
  let value: Json;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw new SkillguardError("invalid", `${what} is not valid JSON: ${messageOf(cause)}`, { cause });
  }
  const breach = findLimitBreach(value, options);
  if (breach) throw new SkillguardError("invalid", `${what}: ${breach.message}`);
  return value;
}
