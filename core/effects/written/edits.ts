// Works out what an edit leaves in a file, well enough to search it.
import { isObject, type Json } from "../../base/json.ts";
import { type Process, pathIn } from "../engine/process.ts";

/** The text that is replaced, and the text that takes its place. */
export type Replacement = [old: string, next: string];

/** An edit with none of these words cannot add a send, a host or a harm, so its file need not be read. */
const COULD_MATTER =
  /:\/\/|\w\.[a-z]+(["':/ ]|$)|post|put|patch|send|upload|fetch|curl|request|socket|connect|urlopen|\brm|exec|eval|fork|base64|\.ssh|\.aws/i;

/** Finds the replacements in an edit tool's parameters. Hosts spell them `new_string`, `newText` and so on. */
export function replacementsIn(params: Json): Replacement[] {
  if (Array.isArray(params)) return params.flatMap(replacementsIn);
  if (!isObject(params)) return [];
  const [old = "", next] = [/^old_?(string|text|str)$/i, /^new_?(string|text|str|source)$/i].map(
    (name) =>
      Object.entries(params).flatMap(([key, value]) => (name.test(key) && typeof value === "string" ? value : []))[0],
  );
  return next === undefined ? replacementsIn(params.edits ?? null) : [[old, next]];
}

/** Reads one file's lines in a patch as replacements, one for each hunk. */
export function replacementsInPatch(lines: string[]): Replacement[] {
  const side = (hunk: string, sign: string) =>
    hunk
      .split("\n")
      .filter((line) => line.startsWith(" ") || line.startsWith(sign))
      .map((line) => line.slice(1))
      .join("\n");
  return lines
    .join("\n")
    .split(/^@@.*$/m)
    .map((hunk) => [side(hunk, "-"), side(hunk, "+")]);
}

/** Reads a sed script as one replacement. A script that is no plain substitution, such as `a`, is taken to add itself. */
export function replacementsInSed(script: string): Replacement[] {
  const [, , old = "", next = script] =
    /^s([^\w\s])((?:\\.|(?!\1)[^\\])*)\1((?:\\.|(?!\1)[^\\])*)\1/.exec(script.slice(0, 4000)) ?? [];
  const plain = (text: string) => text.replace(/\\([^\w])/g, "$1");
  return [[plain(old), plain(next)]];
}

/** Returns the file's text after these replacements. One that does not fit is put at the end. */
export function textAfter(replacements: Replacement[], path: string, process: Process): string | undefined {
  const { trace } = process;
  if (!trace.paths.asks || !replacements.some(([, next]) => COULD_MATTER.test(next))) return undefined;
  return replacements.reduce(
    (text, [old, next]) => (old && text.includes(old) ? text.replace(old, () => next) : `${text}\n${next}`),
    trace.peek(pathIn(process, path)) ?? "",
  );
}
