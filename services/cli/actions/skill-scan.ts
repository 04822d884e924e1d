import { formatCount } from "../../../core/base/text.ts";
import { isHigh } from "../../../core/clean/index.ts";
import { publicPartOf } from "../../../core/scan/index.ts";
import { type ScannedSkill, scanSkills } from "../../tools/scan/index.ts";
import { sarifOf } from "../../tools/scan/sarif.ts";
import { type Answer, EXIT } from "../output.ts";

const MAX_SHOWN = 40;
const NONE_FOUND = "No host on this machine has a Skill. To scan a folder, name it: skillguard skill scan ./my-skill";
const ADVICE =
  "Read those lines before you install it. `skillguard skill clean DIR --out DIR` writes a copy without them.";

/** A finding quotes the Skill, so the characters that would not show are written out. */
const visible = (text: string) =>
  text.replace(/\p{Default_Ignorable_Code_Point}/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

function linesFor({ skill, findings, permissions }: ScannedSkill): string[] {
  const high = findings.filter(isHigh).length;
  const shown = findings.slice(0, MAX_SHOWN);
  const cap = Object.entries(permissions).map(([kind, targets]) => `${kind}: ${JSON.stringify(targets)}`);
  return [
    `${skill}: ${findings.length === 0 ? "nothing found" : `${high} high, ${findings.length - high} low`}`,
    ...shown.flatMap(({ severity, file, line, kind, text }) => [
      `  ${severity.padEnd(4)}  ${file}:${line}  ${kind}`,
      `        ${text}`,
    ]),
    ...(findings.length > shown.length ? [`  and ${findings.length - shown.length} more, which --json lists`] : []),
    `  permissions: { ${cap.join(", ")} }`,
    "",
  ].map(visible);
}

export function scan(dirs: string[], asSarif: boolean): Answer {
  const scans = scanSkills(dirs);
  const flagged = scans.filter(({ findings }) => findings.some(isHigh)).length;
  const exit = flagged > 0 ? EXIT.no : EXIT.yes;
  if (asSarif) {
    const log = sarifOf(scans);
    return { json: log, lines: [JSON.stringify(log)], exit };
  }
  const summary = `${formatCount(scans.length, "Skill")} scanned, ${flagged || "none"} with a high finding.`;
  return {
    json: scans.map(({ skill, findings, permissions }) => ({
      skill,
      findings: findings.map(publicPartOf),
      permissions,
    })),
    lines: scans.length === 0 ? [NONE_FOUND] : [...scans.flatMap(linesFor), summary, ...(flagged > 0 ? [ADVICE] : [])],
    exit,
  };
}
