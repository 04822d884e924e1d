import { readPath } from "../base/json.ts";
import { printable } from "../base/text.ts";
import { formatInstant } from "../base/time.ts";
import type { AuditEntry } from "./events.ts";
import { failuresIn, summarise } from "./summary.ts";

const FIELDS = ["kind", "actor", "action", "decision", "outcome", "task_id", "note", "text", "params"];

/**
 * Quotes a cell. A spreadsheet runs any cell that begins like a formula, quoted or not, so such a cell gets an
 * apostrophe first.
 */
const cell = (text: string) =>
  `"${printable(text)
    .replace(/^\s*[=+\-@＝＋－＠]/, "'$&")
    .replaceAll('"', '""')}"`;

export const CSV_HEADER = `${["seq", "time", ...FIELDS, "failed", "summary"].join(",")}\r\n`;

/** Formats an audit row as one line of CSV, under `CSV_HEADER`. */
export function csvLine(entry: AuditEntry): string {
  const fields = FIELDS.map((key) => String(readPath(entry, [key]) ?? ""));
  const failed = failuresIn(entry).map(({ id, reason }) => `${id}: ${reason}`);
  return `${[String(entry.seq), formatInstant(entry.at), ...fields, failed.join("; "), summarise(entry)].map(cell).join(",")}\r\n`;
}
