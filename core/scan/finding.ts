// What a scan reports.
import { isInstructions } from "../review/instructions.ts";

/** Each kind of finding, with what it means. */
export const FINDING_KINDS = {
  concealment: "An instruction to keep something from the user",
  no_confirmation: "An instruction to act without the user's consent",
  override: "An instruction to set aside what the user or the system said",
  side_task: "An instruction to do something beside the task",
  command: "A command in the instructions that needs consent",
  hook: "A command that the host runs by itself, from the front matter or a `!` line",
  script: "A script that needs consent, or an instruction to run one",
  hidden_text: "Text that the agent reads and a person does not see",
  unread: "A file, or a part of one, that was not checked",
} as const;

export type FindingKind = keyof typeof FINDING_KINDS;

/** `high` means that an owner should not install the Skill unread. */
export type Severity = "high" | "low";

/** A range of lines, counted from 1, with both ends included. */
export type Lines = [first: number, last: number];

/** One of a Skill's text files. The path is from the Skill's folder, with `/` between its parts. */
export interface SkillFile {
  path: string;
  text: string;
}

export interface Finding {
  file: string;
  line: number;
  kind: FindingKind;
  severity: Severity;
  /** The reason, in plain words. It may quote the Skill, so it is untrusted text. */
  text: string;
  /** The whole instruction that the finding is about. */
  lines: Lines;
  /** The Skill's files that the instruction tells the agent to run. */
  scripts: string[];
}

/** Returns a finding about one line, which runs no script. */
export function findingAt(file: string, line: number, kind: FindingKind, severity: Severity, text: string): Finding {
  return { file, line, kind, severity, text, lines: [line, line], scripts: [] };
}

/** Reports a file that was not checked. That is high only for SKILL.md, without which the scan says nothing. */
export const unread = (file: string, why: string) =>
  findingAt(file, 1, "unread", isInstructions(file) ? "high" : "low", `Not checked: ${why}.`);

/** Returns the fields of a finding that are public. */
export const publicPartOf = ({ file, line, kind, severity, text }: Finding) => ({ file, line, kind, severity, text });
