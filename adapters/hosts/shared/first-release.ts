// Lets a host work with a 0.1.0 gateway, which rejects every field that it does not know.
import { codeOf, messageOf } from "../../../core/base/errors.ts";

const NEWER_FIELDS = ["can", "host", "settings", "readable", "loads", "subagent", "background"];

export const rejectsNewerField = (error: unknown) =>
  codeOf(error) === "invalid" && NEWER_FIELDS.some((field) => messageOf(error).includes(`unknown key "${field}"`));

/** Returns a request as a 0.1.0 host would have sent it. The host's settings stay protected, as guarded paths. */
export function inFirstForm<Request extends object>(request: Request): Request {
  const { guarded, settings = [] }: { guarded?: string[]; settings?: string[] } = request;
  const without = Object.fromEntries(NEWER_FIELDS.map((field) => [field, undefined]));
  return { ...request, ...without, ...(guarded && { guarded: [...guarded, ...settings] }) };
}
