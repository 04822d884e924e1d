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

export function operation<Input extends z.ZodType, Output extends z.ZodType>(declared: Operation<Input, Output>) {
  return declared;
}

export const Nothing = z.strictObject({});
