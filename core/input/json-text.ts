import { messageOf, SkillguardError } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import { findLimitBreach } from "./json-limits.ts";

export function parseJson(text: string, what: string, options?: { allowProto: boolean }): Json {
  let value: Json;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw new SkillguardError("invalid", `${what} is not valid JSON: ${messageOf(cause)}`, { cause });
  }
  const hazard = findLimitBreach(value, options);
  if (hazard) throw new SkillguardError("invalid", `${what}: ${hazard.message}`);
  return value;
}
