import { z } from "zod";

/** The last second of the year 9999, which is as far as ISO 8601 goes. */
const LAST_INSTANT = 253_402_300_799;

/** A time that an owner gives: epoch seconds, or ISO 8601 text. The gateway reads the text, in the home's timezone. */
export const GivenTime = z.union([z.string().max(64), z.number().min(0).max(LAST_INSTANT)], {
  error: "must be an ISO 8601 time or epoch seconds",
});
