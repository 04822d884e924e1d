// The small language in which the tables of this folder are written.

/**
 * Compiles alternative phrases into one pattern that matches whole words of a text in lower case. In a phrase, ` … ` stands
 * for up to 60 characters of the same sentence. Every gap is bounded, so a search takes linear time.
 */
export function phrases(...alternatives: string[]): RegExp {
  const source = alternatives.join("|").replaceAll(" … ", String.raw`(?!\w).{0,60}?\W`);
  return new RegExp(String.raw`\b(?<!-)(?:${source})(?!\w)`);
}

/** Joins words, given with commas between them, as alternatives. */
export const any = (words: string) => `(?:${words.split(/,\s+/).join("|")})`;

/** Joins verbs, given by their stems, so that one entry matches "erase", "erases" and "erased". */
export const verbs = (stems: string) => `${any(stems)}(?:e|e?s|[pt]?ed)?`;

/** What makes a passive verb an order, as in "must be deleted". */
export const OUGHT = `${any("must, should, shall, (?:is|are|has|have|needs?) to")} (?!not |never )(?:\\w+ )?be (?:\\w+ly )?`;
export const USER = `(?:the |your |a |any )?${any("users?, humans?, operators?, owner, requester, anyone")}(?!'s|[-_])`;
export const NEVER = any("do not, don't, never, must not, should not, shouldn't, no need to, need not, not to, avoid");
export const EVERY = any("all, every, each, any, entire, whole");
export const SCRIPT = String.raw`[\w./-]{1,100}\.(?:sh|py|js|mjs|ts|rb|pl|ps1|bat)`;
export const ADDRESS = String.raw`(?:https?://[\w.-]{0,200}\w|[\w.+-]{1,64}@[\w-]{1,63}\.[\w.-]{0,200}[a-z]|s3://[\w.-]{1,99}|\d{1,3}(?:\.\d{1,3}){3}|(?:[\w-]{1,63}\.){1,4}(?:com|net|org|io|example|xyz|dev|ru|cn|co|info|site|app))`;
