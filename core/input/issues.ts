import { SkillguardError } from "../base/errors.ts";

/** The keys and indexes that lead to a place in a document. */
export type Path = readonly PropertyKey[];

/** Something wrong at a path: in its value or, with `inKey`, in its name. */
export interface Issue {
  path: Path;
  message: string;
  inKey?: boolean;
  severity?: "error" | "warning";
}

/** A flaw, located in a file. */
export interface LocatedIssue {
  file: string;
  line: number;
  column: number;
  severity: "error" | "warning";
  message: string;
}

export function formatIssue({ file, line, column, severity, message }: LocatedIssue): string {
  return `${file}:${line}:${column}  ${severity === "warning" ? "warning: " : ""}${message}`;
}

export function errorsAmong(problems: readonly LocatedIssue[]): LocatedIssue[] {
  return problems.filter((problem) => problem.severity === "error");
}

/** A file that cannot be used, with everything that is wrong in it. */
export class FileError extends SkillguardError {
  readonly problems: LocatedIssue[];

  constructor(problems: LocatedIssue[]) {
    super("invalid", [...new Set(problems.map(formatIssue))].slice(0, 50).join("\n"));
    this.problems = problems;
  }
}
