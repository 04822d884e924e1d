import type { Command } from "commander";
import { formatInstant } from "../../../core/base/time.ts";
import type { Hold } from "../../../core/protocol/operations/approvals.ts";
import { withClient } from "../../tools/connection.ts";
import { answering, command } from "../command.ts";
import { columns, EXIT } from "../output.ts";

/** Describes a hold in full. Nothing is shortened: an owner approves by these lines, and a cut could hide the worst part. */
function describe({
  id,
  action,
  args,
  requester_id,
  origin_id = requester_id,
  note,
  reason,
  expires_at,
}: Hold): string[] {
  const details = [
    ["with", Object.keys(args).length > 0 && JSON.stringify(args)],
    ["on behalf of", origin_id !== requester_id && origin_id],
    ["held because", reason],
    ["it says, unchecked", note],
    ["until", formatInstant(expires_at)],
  ].flatMap(([label, text]) => (text ? [[String(label), text]] : []));
  return [`${id}  ${action}  from ${requester_id}`, ...columns(details, "  ")];
}

export function approvalCommands(program: Command): void {
  const approval = program.command("approval").description("answer commands and tool calls that are held for an owner");

  command(approval, "list", "list what is waiting", "approval list").action(
    answering((options) =>
      withClient(options, async (client) => {
        const holds = await client.call("approval.list");
        return { json: holds, lines: holds.length > 0 ? holds.flatMap(describe) : ["Nothing is waiting."] };
      }),
    ),
  );

  command(
    approval,
    "approve <id>",
    "let exactly this through, once, if its guards still hold",
    "approval approve r-41",
  ).action(
    answering<object, [string]>((options, id) =>
      withClient(options, async (client) => {
        const answer = await client.call("approval.approve", { id });
        const { approved, failed, action, requester_id } = answer;
        const lines = [
          `${approved ? "approved" : "still held"}  ${action}  from ${requester_id}`,
          ...columns(
            failed.map((failure) => [failure.id, failure.reason]),
            "  ",
          ),
        ];
        return { json: answer, lines, exit: approved ? EXIT.yes : EXIT.no };
      }),
    ),
  );

  command(approval, "reject <id>", "refuse it", "approval reject r-41 --reason 'not today'")
    .option("--reason <text>", "why, for the sender and the record")
    .action(
      answering<{ reason?: string }, [string]>((options, id) =>
        withClient(options, async (client) => {
          const hold = await client.call("approval.reject", { id, reason: options.reason });
          return { json: hold, lines: [`rejected  ${hold.action}  from ${hold.requester_id}`] };
        }),
      ),
    );
}
