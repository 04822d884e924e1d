import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf } from "../../../core/base/errors.ts";
import { decodeText } from "../../../core/input/decode.ts";
import type { Input } from "../../../core/protocol/operations/index.ts";
import { Misconfigured, type Plan } from "./stay-connected.ts";

/** What a connection needs of the adapter around it. */
export interface ConnectionContext {
  /** Where relative paths in the config start. */
  dir: string;
  connect(plan: Plan): void;
  /** Logs something that may happen again and again, such as a malformed message. */
  complain(text: string): void;
  alert(alert: Input<"adapter.alert">): void;
}

/** Read at each attempt to connect, so that a corrected file needs no restart. */
export function readConfigured(dir: string, file: string | undefined): string | undefined {
  try {
    return file && decodeText(readFileSync(resolve(dir, file)), file);
  } catch (error) {
    throw new Misconfigured(`cannot read ${file}: ${messageOf(error)}`);
  }
}

export function readSecret(dir: string, file: string | undefined, variable: string | undefined): string | undefined {
  if (variable === undefined) return readConfigured(dir, file)?.replace(/\n+$/, "");
  if (!process.env[variable]) throw new Misconfigured(`the environment variable ${variable} is not set`);
  return process.env[variable];
}
