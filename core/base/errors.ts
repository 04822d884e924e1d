export const ERROR_CODES = [
  "invalid",
  "too_large",
  "not_found",
  "unauthenticated",
  "forbidden",
  "rate_limited",
  "unavailable",
  "internal",
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

/** A request that could not be answered. A block is an answer, and is never thrown. */
export class SkillguardError extends Error {
  override readonly name = "SkillguardError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` that Node, SQLite and we put on errors. */
export function codeOf(error: unknown): unknown {
  return error instanceof Error && "code" in error ? error.code : undefined;
}

export function asSkillguardError(error: unknown): SkillguardError {
  if (error instanceof SkillguardError) return error;
  return new SkillguardError("internal", messageOf(error), { cause: error });
}
