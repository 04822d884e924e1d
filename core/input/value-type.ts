import { z } from "zod";
import type { Json } from "../base/json.ts";
import { formatList, show } from "../base/text.ts";

const MAX_VALUE_LENGTH = 4096;

/** The keys that give a fact or an argument its type. */
export const valueTypeKeys = {
  type: z.enum(["boolean", "number", "string", "list"]),
  values: z.array(z.string()).min(1).optional(),
  min: z.number().optional(),
  max: z.number().optional(),
};

export type ValueType = z.infer<z.ZodObject<typeof valueTypeKeys>>;

function typeOf(value: Json): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "list" : typeof value;
}

/**
 * Says why a value is not of a type, or returns undefined if it is. The message is worded to follow a name: "must be a
 * number".
 */
export function typeError({ type, values, min, max }: ValueType, value: Json): string | undefined {
  if (typeOf(value) !== type) return `must be a ${type}, not ${show(value)}`;
  if (JSON.stringify(value).length > MAX_VALUE_LENGTH) return `must be under ${MAX_VALUE_LENGTH} characters`;
  if (typeof value === "number") {
    if (min !== undefined && value < min) return `must be at least ${min}, not ${value}`;
    if (max !== undefined && value > max) return `must be at most ${max}, not ${value}`;
  }
  if (values === undefined) return undefined;
  const stray = [value].flat().find((item) => typeof item !== "string" || !values.includes(item));
  return stray === undefined ? undefined : `must be ${formatList(values.map(show), "or")}, not ${show(stray)}`;
}

/** Says why the keys of a type make no sense together, or returns undefined if they do. */
export function typeDefinitionError({ type, values, min, max }: ValueType): string | undefined {
  if (values && type !== "string" && type !== "list") return "values suits only a string or a list";
  if ((min ?? max) !== undefined && type !== "number") return "min and max suit only a number";
  if (min !== undefined && max !== undefined && min > max) return "min is above max";
  return undefined;
}
