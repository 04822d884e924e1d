import { hash } from "node:crypto";
import { canonical } from "./json.ts";

export function sha256(data: string | Uint8Array): string {
  return hash("sha256", data);
}

/** Hashes a value's canonical JSON, so that the order of its keys makes no difference. */
export function digestOf(value: unknown): string {
  return sha256(canonical(value));
}
