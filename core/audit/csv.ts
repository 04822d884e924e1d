import { formatTime } from "../base/dates.ts";
import { readPath } from "../base/json.ts";
import { printable } from "../base/text.ts";
import { formatInstant } from "../base/time.ts";
import type { FoundRow } from "./found-rows.ts";
import { failuresIn } from "./summary.ts";

type Column = (found: FoundRow) => unknown;

const field =
  (key: string): Column =>
  ({ row }) =>
    readPath(row, [key]);

/** People's spreadsheets depend on the order of the columns, so add new ones at the end. */
const COLUMNS: Record<string, Column> = {
  seq: field("seq"),
  time: ({ row }) => formatInstant(row.at),
  kind: field("kind"),
  actor: field("actor"),
  action: field("action"),
  // A dry run moved nothing, so it must not be counted with the commands that were allowed or blocked.
  decision: ({ row }) => ("dry_run" in row && row.dry_run ? "dry_run" : readPath(row, ["decision"])),
  outcome: field("outcome"),
  task_id: field("task_id"),
  note: field("note"),
  text: field("text"),
  params: field("params"),
  failed: ({ row }) =>
    failuresIn(row)
      .map(({ id, reason }) => `${id}: ${reason}`)
      .join("; "),
  summary: ({ summary }) => summary,
  lease: ({ lease }) => lease,
  issuer: ({ issuer }) => issuer,
  origin: ({ origin }) => origin,
  args: ({ row }) => ("args" in row && Object.keys(row.args ?? {}).length > 0 ? JSON.stringify(row.args) : ""),
  status: ({ status }) => status,
  local_time: ({ row, timezone }) => formatTime(row.at, timezone),
};

/**
 * Quotes a cell. A spreadsheet runs any cell that begins like a formula, quoted or not, so such a cell gets an
 * apostrophe first.
 */
function cell(value: unknown): string {
  if (value === undefined || value === null || value === "") return '""';
  return `"${printable(String(value))
    .replace(/^\s*[=+\-@＝＋－＠]/, "'$&")
    .replaceAll('"', '""')}"`;
}

export const CSV_HEADER = `${Object.keys(COLUMNS).join(",")}\r\n`;

/** Formats an audit row as one line of CSV, under `CSV_HEADER`. */
export function csvLine(found: FoundRow): string {
  return `${Object.values(COLUMNS)
    .map((column) => cell(column(found)))
    .join(",")}\r\n`;
}

/** A line of CSV that holds only a message. */
export const csvNotice = (message: string) => `${cell(message)}\r\n`;
