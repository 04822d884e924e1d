import { existsSync } from "node:fs";
import { type Json, readPath } from "../../../../core/base/json.ts";

/** Node, the hook and the credential, as `hookCommand` quotes them. */
const FIRST_THREE_WORDS = /^'([^']+)' '([^']+)' '([^']+)' /;

/** Returns a file that one of our hooks names and that no longer exists, as after an upgrade of Node. */
export const missingFile = (hooks: Json[]): string | undefined =>
  hooks
    .flatMap((hook) => FIRST_THREE_WORDS.exec(String(readPath(hook, ["command"])))?.slice(1) ?? [])
    .find((file) => !existsSync(file));
