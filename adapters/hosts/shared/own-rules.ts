// Tells whether one of the user's rules in a host may apply to a command. The host matches its rules against the rewritten
// command, where they would miss. So such a command is left as it is, and the containment rule judges it.
// These functions err towards yes, which costs a command its sandbox and never lets more run.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { attempt } from "./files.ts";

/** Stands for a rule whose programs cannot be told. */
export const ANY_PROGRAM = "*";

/** Reads a file, or each file in a folder whose name has this ending. What is missing reads as nothing. */
export function readRuleFiles(path: string, ending: string): string[] {
  const names = attempt(() => readdirSync(path))?.filter((name) => name.endsWith(ending));
  const files = names?.map((name) => join(path, name)) ?? [path];
  return files.flatMap((file) => attempt(() => readFileSync(file, "utf8")) ?? []);
}

/** Lists the first word of each quoted text in part of a rule. */
export function programsQuotedIn(source: string | undefined): string[] {
  const programs = [...(source ?? "").matchAll(/["']([^\s"']+)[^"']*["']/g)].map(([, word = ""]) => word);
  return programs.length > 0 ? programs : [ANY_PROGRAM];
}

/** Whether any word of the command, wherever it stands, is one of these programs. */
export function mentionsAny(command: string, programs: string[]): boolean {
  const words = command.replace(/["'\\]/g, "").split(/[\s;&|()<>`]+/);
  const names = new Set([ANY_PROGRAM, ...words.map((word) => basename(word))]);
  return programs.some((program) => names.has(basename(program)));
}
