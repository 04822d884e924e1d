import { randomBytes } from "node:crypto";
import { sha256 } from "./digest.ts";
import type { Seconds } from "./time.ts";

const MAX_OPEN = 100;

export const newSecret = () => randomBytes(32).toString("base64url");

/** Codes that each stand for something once. They live in memory, so a restart voids them. `now` must be monotonic. */
export function createCodes<Meaning>(now: () => Seconds) {
  const open = new Map<string, { meaning: Meaning; until: Seconds }>();
  return {
    issue(meaning: Meaning, lifetime: Seconds): string {
      const code = newSecret();
      for (const stale of [...open.keys()].slice(0, -MAX_OPEN)) open.delete(stale);
      open.set(sha256(code), { meaning, until: now() + lifetime });
      return code;
    },

    redeem(code: string): Meaning | undefined {
      const { meaning, until = -Infinity } = open.get(sha256(code)) ?? {};
      open.delete(sha256(code));
      return now() < until ? meaning : undefined;
    },

    voidWhere(isVoid: (meaning: Meaning) => boolean): void {
      for (const [hash, { meaning }] of open) if (isVoid(meaning)) open.delete(hash);
    },
  };
}
