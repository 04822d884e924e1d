import { expect } from "vitest";
import { SkillguardError } from "../../core/base/errors.ts";

/** `FUZZ=100 SEED=7` runs a hundred times as many cases, and other ones. */
const SCALE = Number(process.env.FUZZ || 1);

export const runs = (count) => ({ seed: Number(process.env.SEED || 1), numRuns: count * SCALE, endOnFailure: true });
export const TIME_LIMIT = { timeout: 30_000 * SCALE };

/** What shows that a message came from the runtime or a library's defaults, and was not written for a person. */
const UNWRITTEN = /undefined|\[object |Invalid input|Cannot (read|convert)|is not (a function|iterable)|call stack/;

/**
 * Returns what `parse` makes of the text, or undefined if it refuses the text. A refusal must have the code `invalid`,
 * and a message that is written for a person and matches `form`.
 */
export function parsedOrRefused(parse, text, form) {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof SkillguardError)) throw error;
    expect(error.code).toBe("invalid");
    expect(error.message).toMatch(form);
    if (!UNWRITTEN.test(text)) expect(error.message).not.toMatch(UNWRITTEN);
    return undefined;
  }
}
