// Checks words that a program is not known to open, but that could be paths all the same.
// A wrong table, or a program that has none, must not hide a secret or a protected file.
import { MAX_PATH_CHARACTERS, stepsToClassify } from "../engine/budget.ts";
import { isCredential, isGuarded } from "../engine/path-classes.ts";
import { absolute, isGlob, isUrl, isWithin, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { type Process, pathIn } from "../engine/process.ts";

/** The word itself, and the paths that may be packed into it, as in `--file=a`, `-fa`, `@a` or `txt:a`. */
export function pathsIn(word: string): string[] {
  if (word.length > MAX_PATH_CHARACTERS || word.includes("\n") || isUrl(word)) return [];
  const attached = word.startsWith("-") ? [word.slice(2), word.replace(/^-+[a-z]*/i, "")] : [];
  const pieces = word.replaceAll(/\b(?!file:)[a-z]+:\/\/\S*/gi, "").split(/[=@:,;|<]/);
  return [...new Set([word, ...attached, ...pieces])].filter((path) => path !== "" && !path.includes(UNKNOWN_TEXT));
}

/** Records a read of each secret or protected file that the word could name. Other paths leave no effect. */
export function screen(process: Process, word: string, { followLinks = false } = {}): void {
  const { trace } = process;
  const isSensitive = (path: string) => isCredential(path) || isGuarded(path, trace.paths, false, false);

  for (const piece of pathsIn(word)) {
    for (const cwd of process.cwds) {
      const path = absolute(cwd, piece.replace(/^~(?=\/)/, trace.paths.home));
      trace.spend(trace.paths.confined ? stepsToClassify(path) / 2 : 1);
      // A word such as `.*` is far more often a regular expression than a glob for secrets.
      if (path.includes(UNKNOWN_TEXT) || (trace.paths.confined && /(^|\/)\.[*?][^/]*$/.test(piece))) continue;
      if (!isSensitive(path) && !(followLinks && isSensitive(trace.disk.resolve(path)))) continue;
      // A word such as "token" or "feature/secrets", or a sentence, is a path only if there is such a file.
      const looksLikePath = /^[/~]|\./.test(piece) && !/\s/.test(piece);
      if (looksLikePath || isThere(process, path)) trace.touch("read", path);
    }
  }
}

/** A script that is not understood may open any file that it spells. */
export function screenWordsOf(script: string, process: Process): void {
  for (const word of new Set(script.split(/[\s"'()]+/))) if (/[./]/.test(word)) screen(process, word);
}

/** Free text may mention any name. It counts as a path only if it is the full path of a protected file. */
export function screenText({ trace }: Process, text: string): void {
  const { paths } = trace;
  const isFullPath = [paths.home, ...paths.guarded].some((folder) => isWithin(folder, text));
  if (!isFullPath || isGlob(text) || pathsIn(text)[0] !== text) return;
  if (isGuarded(absolute("/", text), paths, false, false)) trace.touch("read", absolute("/", text));
}

/** Whether a file or folder is at this path, or has been written there earlier in the call. */
export function isThere(process: Process, path: string): boolean {
  const { disk } = process.trace;
  const whole = pathIn(process, path);
  if (whole.includes(UNKNOWN_TEXT) || whole.length > MAX_PATH_CHARACTERS) return false;
  return disk.isNamedInWrite(whole) || (disk.look(whole, "place")?.kind ?? "missing") !== "missing";
}

/** The text of a file that lists further files. It is empty if there is no such file. */
export function textOfList(process: Process, file: string): string {
  if (file === "-" || file === "/dev/stdin") return process.stdin;
  const path = pathIn(process, file);
  const isUnknown =
    isGlob(path) || path.startsWith("/dev/") || process.trace.disk.writtenAt(path)?.includes(UNKNOWN_TEXT);
  return isUnknown ? UNKNOWN_TEXT : (process.trace.loadScript(path, { optional: true }) ?? "");
}
