// Patterns: strings that stand for values which are only partly known. Each unknown stretch is a "hole".
// A hole is one of the two private-use characters below or, in a path, a wildcard: `*`, `?` or `**`.
import { posix } from "node:path";

/** A hole that may hold anything, such as decoded text. A path with such a hole could lead anywhere. */
export const UNKNOWN_TEXT = "\uf8f0";
/** A hole that holds one ordinary name, such as a date, a counter or a file's stem. */
export const UNKNOWN_SEGMENT = "\uf8f1";

/** Whether a value has no unknown text or segment. It may still be a glob. */
export const isExact = (value: string) => !value.includes(UNKNOWN_TEXT) && !value.includes(UNKNOWN_SEGMENT);
export const isGlob = (path: string) => /[*?]/.test(path);
export const isUrl = (value: string) => /^(?!file:)[a-z][a-z0-9+.-]*:\/\//i.test(value);
/** Writes the holes in a value as `<unknown>` and `<name>`, for people to read. */
export const showHoles = (value: string) =>
  value.replaceAll(UNKNOWN_TEXT, "<unknown>").replaceAll(UNKNOWN_SEGMENT, "<name>");

/** Resolves a path or a `file:` URL against `cwd`, and keeps its holes. */
export function absolute(cwd: string, path: string): string {
  const plain = path.replace(/^file:\/\//, "");
  // Normalising could fold the hole away, as in <unknown>/../x.
  if (plain.includes(UNKNOWN_TEXT)) return plain;
  return cwd.includes(UNKNOWN_TEXT) && !plain.startsWith("/") ? `${cwd}/${plain}` : posix.resolve(cwd, plain);
}

export const baseName = (path: string) => (path.includes(UNKNOWN_TEXT) ? UNKNOWN_TEXT : posix.basename(path));
export const parentOf = (path: string) => (path.includes(UNKNOWN_TEXT) ? UNKNOWN_TEXT : posix.dirname(path));
/** Joins two paths as Python's `os.path.join` does: an absolute `rest` replaces `base`. */
export const joined = (base: string, rest: string) => (rest.startsWith("/") || base === "" ? rest : `${base}/${rest}`);

/** Whether `path` is the folder itself or lies inside it. */
export function isWithin(folder: string, path: string): boolean {
  return (
    path.startsWith(folder) && (path.length === folder.length || folder.endsWith("/") || path[folder.length] === "/")
  );
}

/** Splits a path into the folder or file that it names before its first hole, and the rest. */
export function splitAtHole(path: string): [known: string, rest: string] {
  const segments = path.split("/");
  const index = segments.findIndex((segment) => !isExact(segment) || isGlob(segment));
  return index < 0 ? [path, ""] : [segments.slice(0, index).join("/") || "/", segments.slice(index).join("/")];
}

/**
 * Whether one segment of a pattern could stand for this name. It backtracks once per hole, so it cannot be made slow.
 */
export function couldBe(pattern: string, name: string): boolean {
  const isHole = (character = "") => character === "*" || character === UNKNOWN_SEGMENT || character === UNKNOWN_TEXT;
  let [at, from, hole, resume] = [0, 0, -1, 0];
  while (from < name.length) {
    if (isHole(pattern[at])) [hole, resume] = [at++, from];
    else if (pattern[at] === "?" || pattern[at] === name[from]) [at, from] = [at + 1, from + 1];
    else if (hole >= 0) [at, from] = [hole + 1, ++resume];
    else return false;
  }
  return [...pattern.slice(at)].every(isHole);
}

/**
 * Says whether a pattern could name `path` itself (`same`), something in it (`inside`), or a folder above it
 * (`holder`).
 */
export function overlap(pattern: string, path: string): "same" | "inside" | "holder" | undefined {
  const [patternSegments = [], pathSegments = []] = [pattern, path].map((whole) => whole.split("/").filter(Boolean));
  for (const [index, segment] of patternSegments.entries()) {
    const name = pathSegments[index];
    if (name === undefined) return "inside";
    if (segment === "**") return couldBe(patternSegments.at(-1) ?? "", pathSegments.at(-1) ?? "") ? "same" : "holder";
    if (!couldBe(segment, name)) return undefined;
  }
  return patternSegments.length === pathSegments.length ? "same" : "holder";
}

/** Decodes text. The result is unknown if the text has holes, or does not decode to plain text. */
export function decoded(text: string, encoding: "base64" | "hex"): string {
  const plain = isExact(text) ? Buffer.from(text.replace(/\s/g, ""), encoding).toString() : "";
  return /^[\t-\r -~]+$/.test(plain) ? plain : UNKNOWN_TEXT;
}
