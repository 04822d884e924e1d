import type { ErrorCode } from "../../core/base/errors.ts";
import { printable } from "../../core/base/text.ts";

export const EXIT = { yes: 0, no: 1, usage: 2, fault: 3 } as const;
export type Exit = (typeof EXIT)[keyof typeof EXIT];

export const EXIT_FOR_ERROR: Record<ErrorCode, Exit> = {
  forbidden: EXIT.no,
  invalid: EXIT.usage,
  too_large: EXIT.usage,
  not_found: EXIT.usage,
  unauthenticated: EXIT.fault,
  rate_limited: EXIT.fault,
  unavailable: EXIT.fault,
  internal: EXIT.fault,
};

/** A command's result: `json` is printed with --json, and `lines` without it. */
export interface Answer {
  json: unknown;
  lines: string[];
  exit?: Exit;
}

/** Logs are text at a terminal, and JSON anywhere else. */
export const logFormat = (json: boolean | undefined) => (json || !process.stdout.isTTY ? "json" : "text");

/** Prints one line of text or of JSON. Any line may hold an agent's words, so none reaches the terminal unescaped. */
export function say(line: string): void {
  process.stdout.write(`${printable(line)}\n`);
}

/** Prints text to standard error, escaped in the same way. */
export function warn(text: string): void {
  process.stderr.write(`${text.split("\n").map(printable).join("\n")}\n`);
}

/** Prints an answer, and sets the process's exit code. */
export function print({ json, lines, exit = EXIT.yes }: Answer, asJson: boolean | undefined): void {
  process.exitCode = exit;
  for (const line of asJson ? [JSON.stringify(json)] : lines) say(line);
}

/** Pads rows of cells into aligned lines. */
export function columns(cells: string[][], indent = ""): string[] {
  const rows = cells.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of rows)
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, cell.length);
  return rows.map((row) => (indent + row.map((cell, index) => cell.padEnd(widths[index] ?? 0)).join("  ")).trimEnd());
}

export function table(headings: string[], rows: string[][], ifEmpty: string): string[] {
  return rows.length === 0 ? [ifEmpty] : columns([headings, ...rows]);
}
