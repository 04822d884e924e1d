import { z } from "zod";
import { DURATION_FORM, parseDuration } from "../base/time.ts";

/** A length of time with its unit, such as "30s". It parses to seconds. */
export const Duration = z
  .string({ error: DURATION_FORM })
  .transform((text) => parseDuration(text) ?? 0)
  .refine((seconds) => seconds > 0, DURATION_FORM);
