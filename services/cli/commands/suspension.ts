import type { Command } from "commander";
import { withClient } from "../../tools/connection.ts";
import { answering, command } from "../command.ts";

export function suspensionCommands(program: Command): void {
  command(
    program,
    "suspend <agent>",
    "stop one agent's commands, queued and held ones too",
    "suspend porter --reason 'it keeps trying the door'",
  )
    .option("--reason <text>", "a reason for the record")
    .action(
      answering<{ reason?: string }, [string]>((options, id) =>
        withClient(options, async (client) => ({
          json: await client.call("suspend", { id, reason: options.reason }),
          lines: [
            `Suspended ${id}. It keeps its leases, but can send no commands until you run: skillguard resume ${id}`,
          ],
        })),
      ),
    );

  command(program, "resume <agent>", "end an agent's suspension", "resume porter").action(
    answering<object, [string]>((options, id) =>
      withClient(options, async (client) => {
        const result = await client.call("resume", { id });
        const line = result.unchanged ? `${id} is not suspended, so nothing has changed.` : `Resumed ${id}.`;
        return { json: result, lines: [line] };
      }),
    ),
  );
}
