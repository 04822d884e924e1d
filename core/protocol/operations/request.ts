import { SkillguardError } from "../../base/errors.ts";
import { MAX_DEPTH, TOO_DEEP } from "../../input/json-limits.ts";
import { parseJson } from "../../input/json-text.ts";
import { MAX_REQUEST_BYTES, tooLarge } from "./wire.ts";

/**
 * The time to handle a request depends on its keys and values, and hardly on its bytes.
 * A key costs far more than a value.
 */
const MAX_KEYS = 10_000;
const MAX_VALUES = 50_000;

const [QUOTE, BACKSLASH, COLON, COMMA, OPEN_LIST, OPEN_OBJECT, CLOSE_LIST, CLOSE_OBJECT] = Buffer.from('"\\:,[{]}');

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Parses the body of a request as JSON. A body that is over a limit is refused before it is parsed. */
export function parseRequest(body: Uint8Array): unknown {
  if (body.length > MAX_REQUEST_BYTES) throw tooLarge();
  if (body.length === 0) return {};
  checkComplexity(body);
  let text: string;
  try {
    text = utf8.decode(body);
  } catch (cause) {
    throw new SkillguardError("invalid", "the request is not valid UTF-8", { cause });
  }
  return parseJson(text, "the request");
}

/**
 * Throws if the body has too many keys or values, or is nested too deeply. It counts them without parsing:
 * outside strings, each key is followed by a colon, and each value follows a comma or an opening bracket.
 */
function checkComplexity(body: Uint8Array): void {
  let [keys, values, depth, isInString] = [0, 0, 0, false];
  for (let at = 0; at < body.length; at++) {
    const byte = body[at];
    if (byte === QUOTE) isInString = !isInString;
    else if (isInString) at += Number(byte === BACKSLASH);
    else if (byte === COLON) keys++;
    else if (byte === COMMA) values++;
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
    else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      values++;
      if (++depth > MAX_DEPTH) throw new SkillguardError("invalid", `the request: ${TOO_DEEP}`);
    }
    if (keys > MAX_KEYS) throw tooMany(MAX_KEYS, "keys");
    if (values > MAX_VALUES) throw tooMany(MAX_VALUES, "values");
  }
}

function tooMany(limit: number, what: string): SkillguardError {
  return new SkillguardError("too_large", `the request is over the limit of ${limit} ${what}; send it in parts`);
}
