import { SkillguardError } from "../base/errors.ts";

/** The keys and indexes that lead to a place in a document. */
export type Path = readonly PropertyKey[];

/** Something wrong at a path in a document. */
export interface Issue {
  path: Path;
  message: string;
  /** The last key of the path is wrong, and not the value under that key. */
  inKey?: boolean;
  severity?: "error" | "warning";
}

/** An issue, with its place in a file. */
export interface LocatedIssue {
  file: string;
  line: number;
  column: number;
  severity: "error" | "warning";
  message: string;
}

/** Formats an issue as `file:line:column  message`. */
export function formatIssue({ file, line, column, severity, message }: LocatedIssue): string {
  return `${file}:${line}:${column}  ${severity === "warning" ? "warning: " : ""}${message}`;
}

/** Leaves out the warnings. */
export function errorsAmong(issues: readonly LocatedIssue[]): LocatedIssue[] {
  return issues.filter((issue) => issue.severity === "error");
}

/** A file that cannot be used, with everything that is wrong in it. */
export class FileError extends SkillguardError {
  readonly problems: LocatedIssue[];

  constructor(issues: LocatedIssue[]) {
    super("invalid", [...new Set(issues.map(formatIssue))].slice(0, 50).join("\n"));
    this.problems = issues;
  }
}
