import { z } from "zod";
import type { Role } from "../names.ts";

export interface Operation<Input extends z.ZodType = z.ZodType, Output extends z.ZodType = z.ZodType> {
  summary: string;
  roles: readonly Role[];
  /** It only takes authority away. It works on a full disk, and no rate limit refuses it. */
  urgent?: true;
  input: Input;
  output: Output;
}

/** Declares an operation. Its type remembers whether it is urgent. */
export function operation<
  Input extends z.ZodType,
  Output extends z.ZodType,
  Urgent extends true | undefined = undefined,
>(declared: Operation<Input, Output> & { urgent?: Urgent }) {
  return declared;
}

export const Nothing = z.strictObject({});
