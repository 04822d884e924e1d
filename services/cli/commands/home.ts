import { existsSync } from "node:fs";
import type { Command } from "commander";
import { formatList } from "../../../core/base/text.ts";
import { homeAt } from "../../home/layout.ts";
import type { LogLevel } from "../../system/log-levels.ts";
import { withClient } from "../../tools/connection.ts";
import { describeStatus } from "../actions/status.ts";
import { answering, command, logLevelOption } from "../command.ts";
import { invocation } from "../hints.ts";
import { logFormat } from "../output.ts";

export function homeCommands(program: Command): void {
  command(
    program,
    "init",
    "write an example home with a simulated lock and relay, and install the shipped Skills",
    "init --home ./home",
    "init --empty",
  )
    .option("--empty", "write a home with only an owner, ready for discover")
    .action(
      answering<{ empty?: boolean }>(async (options) => {
        const home = homeAt(options.home);
        const skills = (await import("../../tools/init.ts")).initHome(home, options);
        const lines = options.empty
          ? [
              `Wrote ${home.config}, with an owner and no devices.`,
              `Add your devices with: ${invocation(home)} discover --mqtt mqtt://127.0.0.1:1883 --write`,
            ]
          : [
              `Wrote ${home.config} and installed the Skills ${formatList(skills, "and")}.`,
              `Start it with: ${invocation(home)} up`,
            ];
        return { json: { home: home.dir, skills }, lines };
      }),
    );

  command(program, "up", "run the gateway, its broker and the local adapters until Ctrl-C", "up")
    .option("--init", "first write the example home, if there is no config")
    .addOption(logLevelOption())
    .action(
      answering<{ init?: boolean; logLevel: LogLevel }>(async (options) => {
        // This must come before anything large is loaded. Without it, V8 keeps 45 MB more, for speed that no home needs.
        (await import("node:v8")).setFlagsFromString("--optimize-for-size");
        const home = homeAt(options.home);
        if (options.init && !existsSync(home.config)) (await import("../../tools/init.ts")).initHome(home);
        return (await import("../actions/up.ts")).up(home, options.logLevel, logFormat(options.json));
      }),
    );

  command(program, "status", "say whether every local part is ready", "status").action(
    answering((options) => withClient(options, async (client) => describeStatus(await client.call("status")))),
  );

  command(
    program,
    "reload",
    "apply the config without a restart; a config with an error changes nothing",
    "reload",
  ).action(
    answering((options) =>
      withClient(options, async (client) => {
        const changes = await client.call("reload");
        const notes = [
          ...changes.revoked.map((id) => `revoked the credential of ${id}`),
          ...changes.issued.map((id) => `issued creds/${id}.json`),
          ...(changes.warnings ?? []),
        ];
        return { json: changes, lines: ["Reloaded.", ...notes.map((note) => `  ${note}`)] };
      }),
    ),
  );
}
