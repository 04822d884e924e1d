// A value that is only partly known is a string with holes in it. Besides these two, a path may hold `*` and `**`.
import { posix } from "node:path";

/** A hole that may hold anything, such as decoded text. A path with one in it could lead anywhere. */
export const UNKNOWN_TEXT = "\uf8f0";
/** A hole that holds one ordinary name, such as a date, a counter or a file's stem. */
export const UNKNOWN_SEGMENT = "\uf8f1";

export const isExact = (value: string) => !value.includes(UNKNOWN_TEXT) && !value.includes(UNKNOWN_SEGMENT);
export const isGlob = (path: string) => /[*?]/.test(path);
export const isUrl = (value: string) => /^(?!file:)[a-z][a-z0-9+.-]*:\/\//i.test(value);
export const spelled = (value: string) =>
  value.replaceAll(UNKNOWN_TEXT, "<unknown>").replaceAll(UNKNOWN_SEGMENT, "<name>");

export function absolute(cwd: string, path: string): string {
  const plain = path.replace(/^file:\/\//, "");
  // Normalising could fold the hole away, as in <unknown>/../x.
  if (plain.includes(UNKNOWN_TEXT)) return plain;
  return cwd.includes(UNKNOWN_TEXT) && !plain.startsWith("/") ? `${cwd}/${plain}` : posix.resolve(cwd, plain);
}

export const baseName = (path: string) => (path.includes(UNKNOWN_TEXT) ? UNKNOWN_TEXT : posix.basename(path));
export const parentOf = (path: string) => (path.includes(UNKNOWN_TEXT) ? UNKNOWN_TEXT : posix.dirname(path));
export const joined = (base: string, rest: string) => (rest.startsWith("/") || base === "" ? rest : `${base}/${rest}`);

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** The folder or file that a path names before its first hole, and the rest. */
export function splitAtHole(path: string): [known: string, rest: string] {
  const segments = path.split("/");
  const index = segments.findIndex((segment) => !isExact(segment) || isGlob(segment));
  return index < 0 ? [path, ""] : [segments.slice(0, index).join("/") || "/", segments.slice(index).join("/")];
}

/** Whether one segment of a pattern could stand for this name. It backtracks once per hole, so it cannot be made slow. */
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

/** Whether a pattern could name `path` itself, something inside it, or a folder that holds it. */
export function overlap(pattern: string, path: string): "same" | "inside" | "holder" | undefined {
  const [ours = [], theirs = []] = [pattern, path].map((whole) => whole.split("/").filter(Boolean));
  for (const [index, segment] of ours.entries()) {
    const name = theirs[index];
    if (name === undefined) return "inside";
    if (segment === "**") return couldBe(ours.at(-1) ?? "", theirs.at(-1) ?? "") ? "same" : "holder";
    if (!couldBe(segment, name)) return undefined;
  }
  return ours.length === theirs.length ? "same" : "holder";
}
