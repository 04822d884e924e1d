import { resolve } from "node:path";
import { readSecret } from "../../core/config/secrets.ts";
import type { ReadSecret } from "../../core/ports/secrets.ts";
import { readText } from "./files.ts";

/**
 * Returns the reader of the tokens that a config names. `dir` is where the config's relative paths start.
 * A token is read each time that it is needed, so it can be changed without a reload.
 */
export function createSecretReader(dir: string): ReadSecret {
  const readFile = (name: string) => readText(resolve(dir, name));
  return (file, variable) => readSecret("token", file, variable, { readFile, env: process.env });
}
