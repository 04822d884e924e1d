import { type ErrorCode, SkillguardError } from "../../base/errors.ts";
import { MIB } from "../../base/sizes.ts";

export const MAX_REQUEST_BYTES = MIB;

/** How many requests one of this size counts as, against a limit. */
export const weightOf = (bytes: number) => 1 + Math.floor(bytes / (16 * 1024));

/** On either transport a reply is the operation's output, or this. */
interface ErrorReply {
  error: { code: ErrorCode; message: string };
}

export function errorReply({ code, message }: SkillguardError): ErrorReply {
  return { error: { code, message } };
}

/** The output that a reply holds. Throws the error that it holds instead. */
export function outputOf<Output>(reply: unknown): Output {
  if (typeof reply !== "object" || reply === null || !("error" in reply)) return reply as Output;
  const { code, message } = (reply as ErrorReply).error;
  throw new SkillguardError(code, message);
}

export function tooLarge(): SkillguardError {
  return new SkillguardError("too_large", "the request is larger than the limit of 1 MiB");
}

/** What a transport calls once it knows who is speaking. It rejects with a `SkillguardError` only. */
export type Dispatch = (principal: string, operation: string, body: Uint8Array) => Promise<unknown>;
