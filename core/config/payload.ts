// The text of an MQTT message as a config gives it. In a payload, `$position` stands for the argument `position`.

import { type JsonObject, readPath } from "../base/json.ts";
import { Scalar } from "./scalar.ts";

const PLACEHOLDER = /\$([a-z][a-z0-9_]*)/g;

/** YAML reads `1` and `true` as other types, but on MQTT they are text. `verbatim.ts` keeps spellings such as `0101`. */
export const Payload = Scalar.transform(String);

/** Lists the arguments that a payload names. */
export const placeholdersIn = (payload: string) => [...payload.matchAll(PLACEHOLDER)].map(([, name]) => name);

/** Puts a command's arguments into a payload. A `$word` that names no argument is left as it is. */
export function fillPayload(payload: string, args: JsonObject): string {
  return payload.replace(PLACEHOLDER, (placeholder, name: string) => {
    const value = readPath(args, [name]) ?? placeholder;
    return typeof value === "string" ? value : JSON.stringify(value);
  });
}
