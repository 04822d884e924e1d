import { once } from "node:events";
import { type Command, Option } from "commander";
import { CSV_HEADER, csvLine } from "../../../core/audit/csv.ts";
import { AUDIT_KINDS, type AuditEntry, type AuditKind } from "../../../core/audit/events.ts";
import { failuresIn, summarise } from "../../../core/audit/summary.ts";
import { canonical } from "../../../core/base/json.ts";
import { clip, formatCount, printable } from "../../../core/base/text.ts";
import { formatInstant } from "../../../core/base/time.ts";
import { rowsIn, withAuditReader } from "../../tools/audit-reader.ts";
import { answering, command, wholeNumber } from "../command.ts";
import { EXIT } from "../output.ts";

export function auditCommands(program: Command): void {
  const audit = program.command("audit").description("read and verify the audit trail; no gateway needs to run");

  command(audit, "list", "show the latest rows", "audit list --actor porter --limit 10")
    .addOption(new Option("--kind <kind>", "only rows of this kind").choices(AUDIT_KINDS))
    .option("--actor <id>", "only this principal's rows")
    .option("--task <id>", "only this task's rows")
    .option("--after <seq>", "the first rows after this one, instead of the latest", wholeNumber)
    .option("--limit <count>", "how many, up to 1000 (default: 50)", wholeNumber)
    .action(
      answering<{ kind?: AuditKind; actor?: string; task?: string; after?: number; limit?: number }>((options) =>
        withAuditReader(options, async (reader) => {
          const { kind, actor, task: task_id, after, limit } = options;
          const entries = await reader.list({ kind, actor, task_id, after, limit });
          return { json: entries, lines: entries.length > 0 ? entries.flatMap(linesOf) : ["No rows."] };
        }),
      ),
    );

  command(audit, "verify", "check that no row was changed or removed", "audit verify").action(
    answering((options) =>
      withAuditReader(options, async (reader) => {
        const report = await reader.verify();
        const { ok, rows, head, copies, tampered, lost } = report;
        const outboxNote =
          copies === null
            ? "the outboxes were not read, as they need a running gateway"
            : `outbox copies checked: ${copies}`;
        const lines = [
          ...tampered.map(({ seq, reason }) => `tampered  row ${seq}: ${reason}`),
          ...lost.map(({ seq, reason }) => `lost      row ${seq}: ${reason}`),
          `${ok ? "intact" : "NOT INTACT"}: ${formatCount(rows, "row")}; ${outboxNote}`,
          `head ${head}`,
        ];
        return { json: report, lines, exit: ok ? EXIT.yes : EXIT.no };
      }),
    ),
  );

  command(audit, "export", "print every row as a line of JSON", "audit export > audit.jsonl")
    .option("--after <seq>", "start after this row", wholeNumber)
    .option("--csv", "print CSV for a spreadsheet instead")
    .action(
      answering<{ after?: number; csv?: boolean }>((options) =>
        withAuditReader(options, (reader) => exportRows(rowsIn(reader, { after: options.after }), options.csv)),
      ),
    );
}

function linesOf(entry: AuditEntry): string[] {
  const details = [...failuresIn(entry).map(({ id, reason }) => `${id}: ${reason}`), ...quotedTextIn(entry)];
  return [
    `${String(entry.seq).padStart(6)}  ${formatInstant(entry.at)}  ${summarise(entry)}`,
    ...details.map((line) => " ".repeat(32) + line),
  ];
}

/** The words in a row that came from outside: a tool call's parameters, a user's request or a sender's note. */
function quotedTextIn(entry: AuditEntry): string[] {
  if (entry.kind === "review") return [clip(entry.params, 200), ...(entry.decision === "allow" ? [] : [entry.reason])];
  if (entry.kind === "request") return [clip(entry.text, 200)];
  return entry.kind === "decision" && entry.note ? [`note: ${entry.note}`] : [];
}

async function exportRows(rows: AsyncIterable<AuditEntry>, asCsv = false): Promise<undefined> {
  if (asCsv) process.stdout.write(CSV_HEADER);
  for await (const entry of rows)
    if (!process.stdout.write(asCsv ? csvLine(entry) : `${printable(canonical(entry))}\n`))
      await once(process.stdout, "drain");
}
