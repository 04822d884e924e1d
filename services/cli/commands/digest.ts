import type { Command } from "commander";
import { digestLines } from "../../../core/digest/text.ts";
import { withAuditReader } from "../../tools/audit-reader.ts";
import { answering, command } from "../command.ts";

export function digestCommand(program: Command): void {
  command(program, "digest", "sum up what needs attention, what agents did and what was stopped", "digest --since 7d")
    .option(
      "--since <time>",
      "today, yesterday, ISO 8601 in the home's timezone, or how long ago, such as 7d (default: a day before --until)",
    )
    .option("--until <time>", "only before this time; a date includes that whole day (default: now)")
    .action(
      answering<{ since?: string; until?: string }>((options) =>
        withAuditReader(options, async (reader) => {
          const digest = await reader.digest({ since: options.since, until: options.until });
          return { json: digest, lines: digestLines(digest) };
        }),
      ),
    );
}
