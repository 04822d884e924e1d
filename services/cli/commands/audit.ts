import { once } from "node:events";
import { type Command, Option } from "commander";
import { AUDIT_KINDS } from "../../../core/audit/events.ts";
import { exportChunks } from "../../../core/audit/export.ts";
import { everyRow, type Search, type SearchQuery, someRows } from "../../../core/audit/found-rows.ts";
import { VERDICTS } from "../../../core/audit/timeline.ts";
import { formatCount } from "../../../core/base/text.ts";
import { withAuditReader } from "../../tools/audit-reader.ts";
import { auditLines } from "../audit-lines.ts";
import { answering, command, wholeNumber } from "../command.ts";
import { type Answer, EXIT, warn } from "../output.ts";

const DEFAULT_LIMIT = 50;

type FilterOptions = Pick<
  SearchQuery,
  "since" | "until" | "device" | "actor" | "decision" | "text" | "kind" | "after"
> & {
  task?: string;
};

/** Adds the options that `list` and `export` share. */
function withFilters(declared: Command): Command {
  return declared
    .option(
      "--since <time>",
      "only from this time: today, yesterday, ISO 8601 in the home's timezone, or how long ago, such as 2h",
    )
    .option("--until <time>", "only before this time; a date includes that whole day")
    .option("--device <id>", "only what concerns this device or group")
    .option("--actor <id>", "only what this principal did, or had another agent do")
    .addOption(new Option("--decision <verdict>", "only what had this verdict").choices(VERDICTS))
    .option("--text <words>", "only what contains all of these words")
    .addOption(new Option("--kind <kind>", "only rows of this kind").choices(AUDIT_KINDS))
    .option("--task <id>", "only this task's rows");
}

function queryOf({ since, until, device, actor, decision, text, kind, task, after }: FilterOptions): SearchQuery {
  return { since, until, device, actor, decision, text, kind, task_id: task, after };
}

export function auditCommands(program: Command): void {
  const audit = program.command("audit").description("read and verify the audit trail; no gateway needs to run");

  withFilters(
    command(
      audit,
      "list",
      "show the latest rows; a filter finds whole commands",
      "audit list --actor porter --limit 10",
      "audit list --device front_door --since 12h --decision block",
    ),
  )
    .option("--after <seq>", "the first rows after this one, instead of the latest", wholeNumber)
    .option("--limit <count>", `how many rows, up to 1000 (default: ${DEFAULT_LIMIT})`, wholeNumber)
    .action(
      answering<FilterOptions & { limit?: number }>((options) =>
        withAuditReader(options, ({ search }) => listRows(search, queryOf(options), options.limit)),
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

  withFilters(
    command(
      audit,
      "export",
      "print every row that matches, each as a line of JSON",
      "audit export > audit.jsonl",
      "audit export --csv --device front_door --since 2027-03-01 --until 2027-03-31 > march.csv",
    ),
  )
    .option("--after <seq>", "start after this row", wholeNumber)
    .option("--csv", "print CSV for a spreadsheet instead")
    .action(
      answering<FilterOptions & { csv?: boolean }>((options) =>
        withAuditReader(options, ({ search }) => exportRows(search, queryOf(options), options.csv)),
      ),
    );
}

/** Lists rows. Someone who gave no limit is told if there are more, so that part of an answer is not taken for all of it. */
async function listRows(search: Search, query: SearchQuery, limit: number | undefined): Promise<Answer> {
  const { rows, hint } = await someRows(search, query, limit ?? DEFAULT_LIMIT + 1);
  const notes = rows.length === 0 ? [hint ? `No rows: ${hint}` : "No rows."] : [];
  if (limit === undefined && rows.length > DEFAULT_LIMIT) {
    const isFromStart = query.after !== undefined;
    rows.splice(isFromStart ? -1 : 0, 1);
    notes.push(`${isFromStart ? "Later" : "Earlier"} rows match too. To see them, give --limit, or use audit export.`);
  }
  return { json: rows.map(({ row }) => row), lines: [...auditLines(rows), ...notes] };
}

async function exportRows(search: Search, query: SearchQuery, asCsv = false): Promise<undefined> {
  let hint: string | undefined;
  let isEmpty = true;
  const rows = everyRow(async (next) => {
    const page = await search(next);
    hint = page.hint;
    isEmpty &&= page.timelines.length === 0;
    return page;
  }, query);
  for await (const chunk of exportChunks(rows, asCsv ? "csv" : "jsonl"))
    if (!process.stdout.write(chunk)) await once(process.stdout, "drain");
  if (isEmpty && hint) warn(`No rows: ${hint}`);
}
