import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf } from "../../../core/base/errors.ts";
import { readSecret, type SecretForm } from "../../../core/config/secrets.ts";
import { decodeText } from "../../../core/input/decode.ts";
import type { Input } from "../../../core/protocol/operations/index.ts";
import { type ConnectionPlan, Misconfigured } from "./stay-connected.ts";

/** What a connection needs of the adapter around it. */
export interface ConnectionContext {
  /** Where relative paths in the config start. */
  dir: string;
  /** Opens a connection, and keeps it open until the adapter stops. */
  connect(plan: ConnectionPlan): void;
  /** Logs a warning that may recur, such as for a malformed message. Repeats are left out for a while. */
  warn(text: string): void;
  alert(alert: Input<"adapter.alert">): void;
}

function readFileIn(dir: string, file: string): string {
  try {
    return decodeText(readFileSync(resolve(dir, file)), file);
  } catch (error) {
    throw new Misconfigured(`cannot read ${file}: ${messageOf(error)}`);
  }
}

/** Reads a file that the config may name. Call it at each attempt to connect, so that a corrected file needs no restart. */
export const readConfigured = (dir: string, file: string | undefined) => file && readFileIn(dir, file);

/** Reads a secret that the config names. Throws `Misconfigured` if the secret is missing. */
export function readConfiguredSecret(
  dir: string,
  form: SecretForm,
  file: string | undefined,
  variable: string | undefined,
): string | undefined {
  try {
    return readSecret(form, file, variable, { readFile: (name) => readFileIn(dir, name), env: process.env });
  } catch (error) {
    throw new Misconfigured(messageOf(error));
  }
}
