// The text of an export, for the command line and for the dashboard's download.
import { messageOf } from "../base/errors.ts";
import { canonical } from "../base/json.ts";
import { printable } from "../base/text.ts";
import { CSV_HEADER, csvLine, csvNotice } from "./csv.ts";
import type { FoundRow } from "./found-rows.ts";

const FORMATS = {
  csv: { header: CSV_HEADER, line: csvLine, notice: csvNotice },
  jsonl: {
    header: "",
    line: ({ row }: FoundRow) => `${printable(canonical(row))}\n`,
    // This is not JSON, so that a program which reads the export fails too.
    notice: (message: string) => `${printable(message)}\n`,
  },
};

/** Few enough rows that formatting them takes about a millisecond. */
const CHUNK_ROWS = 64;

/**
 * Yields an export in chunks of whole lines. If the rows fail part of the way, the last line says so, and then the
 * error is thrown. If they fail at once, nothing is yielded.
 */
export async function* exportChunks(
  rows: AsyncIterable<FoundRow>,
  format: keyof typeof FORMATS,
): AsyncIterable<string> {
  const { header, line, notice } = FORMATS[format];
  let chunk = header;
  let count = 0;
  try {
    for await (const found of rows) {
      chunk += line(found);
      if (++count % CHUNK_ROWS > 0) continue;
      yield chunk;
      chunk = "";
    }
  } catch (error) {
    if (count > 0) yield chunk + notice(`INCOMPLETE EXPORT: ${messageOf(error)}`);
    throw error;
  }
  yield chunk;
}
