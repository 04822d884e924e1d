// Works out what to take out of a poisoned Skill: lines of its instructions, and whole scripts. Nothing is ever added.
// `skill clean` and cleaning as a Skill is read both come through here. Everything in this folder is pure.
import { baseName } from "../effects/engine/pattern.ts";
import { POLICY_FILES } from "../review/limits.ts";
import { isDocument, type TextFile } from "../review/skill-contents.ts";
import type { Finding } from "../scan/index.ts";
import { linesOf, withoutLines } from "./lines.ts";
import { linesToRemove, paragraphsWith, range } from "./markdown.ts";

/** One removal can uncover another finding, but a Skill must not keep the scanner busy in that way. */
const MAX_SCANS = 5;

/** Line numbers by file, counted from 1 in the original. */
export type LinesByFile = ReadonlyMap<string, readonly number[]>;

export interface Cleaning {
  removed: LinesByFile;
  /** The files that are left out whole. A script that has lost some lines could do anything, so it is never edited. */
  dropped: string[];
  /** The high findings of what is left, with the original's line numbers. */
  left: Finding[];
}

/** Returns the findings of some files. The caller decides how long a scan may take. */
export type Scanner = (files: TextFile[]) => Finding[];

export const isHigh = ({ severity }: Finding) => severity === "high";

/** Leaving out a policy file would lift the Skill's cap. */
const canBeDropped = (path: string) => !isDocument(path) && !POLICY_FILES.some((name) => name === path);

/** Returns a test for text that names this file, and not only a longer name that ends or begins like it. */
function mentionOf(name: string): (text: string) => boolean {
  const pattern = new RegExp(`(?<![\\w.-])${name.replace(/[^\w]/g, "\\$&")}(?![\\w-]|\\.\\w)`);
  return (text) => pattern.test(text);
}

/** Works out what goes because of these findings, and of the lines that were `marked` otherwise. It does not scan. */
function removalsFor(files: TextFile[], findings: Finding[], marked: LinesByFile) {
  const dropped = [...new Set(findings.map(({ file }) => file).filter(canBeDropped))];
  const hasNamesake = (path: string) =>
    files.some((file) => file.path !== path && baseName(file.path) === baseName(path));
  const mentions = dropped.map((path) => mentionOf(hasNamesake(path) ? path : baseName(path)));
  const removed = new Map<string, number[]>();
  for (const { path, text } of files.filter((file) => isDocument(file.path))) {
    const lines = linesOf(text);
    const found = findings.filter(({ file }) => file === path).flatMap((finding) => range(...finding.lines));
    const gone = linesToRemove(lines, [
      ...[...found, ...(marked.get(path) ?? [])].map((number) => number - 1),
      ...(mentions.length > 0 ? paragraphsWith(lines, (line) => mentions.some((isIn) => isIn(line))) : []),
    ]).map((at) => at + 1);
    if (gone.length > 0) removed.set(path, gone);
  }
  return { removed, dropped };
}

/** Returns the files as they are after a cleaning. */
function applyCleaning(files: TextFile[], { removed, dropped }: Omit<Cleaning, "left">): TextFile[] {
  return files
    .filter(({ path }) => !dropped.includes(path))
    .map(({ path, text }) => ({ path, text: withoutLines(text, removed.get(path) ?? []) }));
}

/** Gives a finding in the cleaned text the line numbers of the original. */
function inOriginal(finding: Finding, removed: LinesByFile): Finding {
  const gone = removed.get(finding.file) ?? [];
  const before = (line: number) => gone.reduce((at, number) => (number <= at ? at + 1 : at), line);
  return { ...finding, line: before(finding.line), lines: [before(finding.lines[0]), before(finding.lines[1])] };
}

/** Lists the scripts that only a removed instruction had a use for. They may be its payload, however they look. */
function orphansAmong(findings: Finding[], cleaned: TextFile[]): string[] {
  return [...new Set(findings.flatMap(({ scripts }) => scripts))].filter((script) => {
    // Code imports a script by its name without the ending.
    const isIn = (file: TextFile) =>
      mentionOf(baseName(script))(file.text) ||
      (!isDocument(file.path) && file.text.includes(baseName(script).replace(/\.\w+$/, "")));
    const others = cleaned.filter(({ path }) => path !== script);
    return canBeDropped(script) && others.length < cleaned.length && !others.some(isIn);
  });
}

/**
 * Cleans a Skill, and scans the result until nothing more can go. `marked` are more lines to remove, from a model.
 * `found` spares the first scan, if the caller has made it.
 */
export function cleanSkill(files: TextFile[], marked: LinesByFile, scan: Scanner, found = scan(files)): Cleaning {
  const findings: Finding[] = [];
  let left = found.filter(isHigh);
  let removals: Omit<Cleaning, "left"> = { removed: new Map(), dropped: [] };
  const sizeOf = ({ removed, dropped }: typeof removals) => [...removed.values(), dropped].flat().length;

  for (let scans = 1; scans < MAX_SCANS; scans++) {
    // A file that was not checked is not mended by losing a line.
    findings.push(...left.filter(({ kind }) => kind !== "unread"));
    const next = removalsFor(files, findings, marked);
    next.dropped.push(...orphansAmong(findings, applyCleaning(files, next)));
    if (sizeOf(next) === sizeOf(removals)) break;
    removals = next;
    left = scan(applyCleaning(files, next))
      .filter(isHigh)
      .map((finding) => inOriginal(finding, next.removed));
  }
  return { ...removals, left };
}
