import type { Command } from "commander";
import type { Output } from "../../../client/index.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import { formatCount, formatList } from "../../../core/base/text.ts";
import { formatInstant, type Seconds } from "../../../core/base/time.ts";
import { allPages } from "../../../core/protocol/operations/paging.ts";
import { type Connection, withClient } from "../../tools/connection.ts";
import { answering, command, duration, repeated, wholeNumber } from "../command.ts";
import { table, warn } from "../output.ts";

export function leaseCommands(program: Command): void {
  const lease = program.command("lease").description("grant, list and revoke leases");

  command(
    lease,
    "grant <agent> <action...>",
    "let an agent perform exact actions for a while",
    "lease grant porter 'unlock(front_door)' --for 1h --uses 1",
    "lease grant butler 'on(lamp)' 'off(lamp)' --for 30d --hours 'mon-fri 17:00-23:00'",
  )
    .option("--for <duration>", "how long it lasts (default: 1h)", duration)
    .option("--uses <count>", "how many moves it admits (default: any number)", wholeNumber)
    .option("--hours <window>", "when in the week it is good; repeat for more", repeated)
    .action(
      answering<{ for?: Seconds; uses?: number; hours?: string[] }, [string, string[]]>((options, grantee, scope) =>
        withClient(options, async (client) => {
          const { for: duration_sec, uses, hours } = options;
          const granted = await client.call("lease.grant", { grantee, scope, duration_sec, uses, hours });
          await warnIfNoPolicy(client, granted.scope);
          return {
            json: granted,
            lines: [`granted ${granted.id}  ${grantee} may ${formatList(granted.scope, "and")}  ${termsOf(granted)}`],
          };
        }),
      ),
    );

  command(lease, "list", "list the leases that have not ended", "lease list --all")
    .option("--all", "list ended leases too")
    .action(
      answering<{ all?: boolean }>((options) =>
        withClient(options, async (client) => {
          const leases = await allPages((paging) => client.call("lease.list", { all: options.all, ...paging }));
          const rows = leases.map((held) => [held.id, held.grantee, held.scope.join(" "), held.status, termsOf(held)]);
          return { json: leases, lines: table(["ID", "AGENT", "ACTIONS", "STATUS", "TERMS"], rows, "No leases.") };
        }),
      ),
    );

  command(lease, "revoke [id]", "revoke one lease, or all", "lease revoke l-3f9a1c0b77de", "lease revoke --all")
    .option("--all", "revoke every lease")
    .action(
      answering<{ all?: boolean }, [string?]>((options, id) => {
        if ((id === undefined) !== Boolean(options.all))
          throw new SkillguardError("invalid", "give either a lease's id or --all");
        return withClient(options, async (client) => {
          if (id !== undefined) return { json: await client.call("lease.revoke", { id }), lines: [`revoked ${id}`] };
          const result = await client.call("lease.revoke_all");
          return { json: result, lines: [`revoked ${formatCount(result.revoked, "lease")}`] };
        });
      }),
    );
}

/** Warns of each action that has no usable policy. Such an action stays blocked, whatever the lease says. */
async function warnIfNoPolicy(client: Connection, scope: string[]): Promise<void> {
  // The lease has been granted, so a failure to check must not look like a failure to grant.
  const skills = await client.call("skill.list").catch(() => undefined);
  if (!skills) return;
  for (const action of scope) {
    const skill = skills.find(({ actions }) => actions.includes(action));
    if (!skill)
      warn(
        `warning: no installed Skill has a policy for ${action}, so it stays blocked. Add one: skillguard skill add`,
      );
    else if (skill.problems.length > 0)
      warn(`warning: ${action} stays blocked, as ${skill.name} no longer fits the config. See: skillguard skill list`);
  }
}

function termsOf({ expires_at, uses_left, hours = [] }: Output<"lease.grant">): string {
  const uses = uses_left === undefined ? [] : [`${formatCount(uses_left, "use")} left`];
  return [`until ${formatInstant(expires_at)}`, ...uses, ...hours].join(", ");
}
