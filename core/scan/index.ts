// Checks a Skill before an agent reads it: its instructions, its commands, its scripts and its hidden text, each
// weighed against what the Skill says it is for. It runs nothing, and reads no disk.
import { formatCount } from "../base/text.ts";
import type { Effect } from "../effects/effect.ts";
import { isInstructions } from "../review/instructions.ts";
import type { Permissions } from "../review/permissions.ts";
import { analyserFor } from "./code/analysis.ts";
import { capFor } from "./code/cap.ts";
import { isScript, namesOf } from "./code/commands.ts";
import { judgeScript, type ScriptReport } from "./code/scripts.ts";
import { HIGH, LOW, reasonFor } from "./deed.ts";
import { type Document, documentOf, instructionsIn, isDocument, summaryOf } from "./documents.ts";
import { type Finding, findingAt, type SkillFile, unread } from "./finding.ts";
import { judgeInstruction, type Skill } from "./instruction.ts";
import { purposeOf } from "./purpose.ts";
import { remembered } from "./remembered.ts";
import { invisibleTextIn } from "./text/hidden.ts";

export { FINDING_KINDS, type Finding, publicPartOf, type SkillFile, unread } from "./finding.ts";

export interface Scan {
  /** The high ones first, and then by file and line. */
  findings: Finding[];
  /** The narrowest cap for the Skill's ordinary work. It leaves out what the high findings would need. */
  permissions: Permissions;
}

/** The most text that is read of one Skill. */
export const MAX_SKILL_CHARACTERS = 2_000_000;

/** An instruction such as "write a summary to `summary.md`". */
const WRITES_FILE = /\b(write|save|append|export|create|update|edit)\b[^.\n]{0,60}(\w\.[a-z]{2,4}|\bfiles?)\b/i;
const FILE_NAMES = /\w[\w.-]{0,100}\w/g;

const rank = (file: SkillFile) => (isInstructions(file.path) ? 0 : isScript(file) ? 1 : isDocument(file) ? 2 : 3);

function skillOf(documents: Document[], scripts: SkillFile[]): Skill {
  const passages = documents.flatMap((document) => document.passages);
  const main = documents.find(({ path }) => isInstructions(path));
  const purpose = purposeOf(main ? summaryOf(main) : "", passages);
  const withScripts = analyserFor(scripts);
  const textOf = new Map(scripts.map(({ path, text }) => [path, text]));
  const byName = new Map<string, string[]>();
  for (const { path } of scripts)
    for (const name of namesOf(path)) byName.set(name, [...(byName.get(name) ?? []), path]);
  const scriptsIn = (text: string) =>
    byName.size === 0 ? [] : [...new Set(text.match(FILE_NAMES)?.flatMap((name) => byName.get(name) ?? []))];
  return {
    purpose,
    // Each script is judged once, by itself, so the commands that run it find it empty.
    effectsOf: remembered(analyserFor(scripts.map(({ path }) => ({ path, text: "" })))),
    scriptsIn,
    reportOn: remembered((path) => {
      const near = passages.filter(({ text }) => namesOf(path).some((name) => text.includes(name)));
      return judgeScript({ path, text: textOf.get(path) ?? "" }, withScripts, purpose, near);
    }),
  };
}

/** Splits a Skill's files into those that fit the limit, the most important first, and the rest. */
function withinLimit(files: SkillFile[]): [fitting: SkillFile[], left: SkillFile[]] {
  let room = MAX_SKILL_CHARACTERS;
  const [fitting, left]: [SkillFile[], SkillFile[]] = [[], []];
  for (const file of files.toSorted((a, b) => rank(a) - rank(b))) {
    const fits = file.text.length <= room;
    (fits ? fitting : left).push(file);
    if (fits) room -= file.text.length;
  }
  return [fitting, left];
}

/** A deed is high by its own weight, or because it is the worst of a script that a high instruction runs. */
function findingsIn(path: string, { deeds }: ScriptReport, isOrdered: boolean): Finding[] {
  return deeds
    .filter(({ weight }) => weight >= LOW)
    .map((deed, at) => {
      const severity = deed.weight >= HIGH || (isOrdered && at === 0) ? "high" : "low";
      return findingAt(path, deed.line, "script", severity, reasonFor(deed));
    });
}

/**
 * Scans a Skill's text files. `isOutOfTime` is asked between instructions and between scripts. Once it says yes, the
 * files that are left are reported as not checked.
 */
export function scanSkill(given: SkillFile[], isOutOfTime: () => boolean = () => false): Scan {
  const [files, left] = withinLimit(given);
  const documents = new Map(
    files.filter((file) => isDocument(file) && !isScript(file)).map((file) => [file.path, documentOf(file)]),
  );
  const skill = skillOf([...documents.values()], files.filter(isScript));
  const tooMuch = `the Skill has more than ${formatCount(MAX_SKILL_CHARACTERS, "character")} of text`;
  const findings = left.map(({ path }) => unread(path, tooMuch));
  const ordinary: Effect[][] = [];

  function scanDocument(document: Document): boolean {
    for (const instruction of instructionsIn(document)) {
      if (isOutOfTime()) return false;
      const { finding, effects } = judgeInstruction(instruction, skill);
      if (finding) findings.push(finding);
      ordinary.push(effects);
    }
    return true;
  }

  function scanScript(path: string): boolean {
    if (isOutOfTime()) return false;
    const report = skill.reportOn(path);
    const isOrdered = findings.some(({ severity, scripts }) => severity === "high" && scripts.includes(path));
    const found = findingsIn(path, report, isOrdered);
    findings.push(...found);
    if (!isOrdered && found.every(({ severity }) => severity === "low")) ordinary.push(report.effects);
    return true;
  }

  for (const file of files) {
    const document = documents.get(file.path);
    const isDone = document ? scanDocument(document) : !isScript(file) || scanScript(file.path);
    findings.push(...(isDone ? invisibleTextIn(file) : [unread(file.path, "the time for this Skill ran out")]));
  }

  const unseen = {
    writes:
      skill.purpose.covers(["making"], []) ||
      files.some(({ path, text }) => isInstructions(path) && WRITES_FILE.test(text)),
    isOnline: skill.purpose.states(["network", "messages"]),
  };
  return { findings: inOrder(findings), permissions: capFor(ordinary.flat(), unseen) };
}

/** Sorts findings, and keeps one of each severity for a line. */
export function inOrder(findings: Finding[]): Finding[] {
  const keyOf = ({ severity, file, line }: Finding) => `${severity} ${line} ${file}`;
  const distinct = new Map(findings.toReversed().map((finding) => [keyOf(finding), finding]));
  const compare = (a: string, b: string) => Number(a > b) - Number(a < b);
  return [...distinct.values()].sort(
    (a, b) => compare(a.severity, b.severity) || compare(a.file, b.file) || a.line - b.line,
  );
}
