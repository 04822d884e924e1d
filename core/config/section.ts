import { z } from "zod";

/**
 * Returns the schema of a section of named entries, which may be empty or null. It parses to a `Map`, because
 * `constructor` is a valid id.
 */
export function section<Value extends z.ZodType>(key: z.ZodString, value: Value) {
  return z
    .record(key, value)
    .nullish()
    .transform((record) => new Map(Object.entries(record ?? {}) as [string, z.output<Value>][]));
}
