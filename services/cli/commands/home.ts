import { existsSync } from "node:fs";
import type { Command } from "commander";
import { formatList } from "../../../core/base/text.ts";
import { homeAt } from "../../home/layout.ts";
import type { LogLevel } from "../../system/log-levels.ts";
import { withClient } from "../../tools/connection.ts";
import { answering, command, logLevelOption } from "../command.ts";
import { invocation } from "../hints.ts";
import { columns, EXIT, logFormat } from "../output.ts";

export function homeCommands(program: Command): void {
  command(
    program,
    "init",
    "write an example home with a simulated lock and relay, and install the shipped Skills",
    "init --home ./home",
  ).action(
    answering(async (options) => {
      const home = homeAt(options.home);
      const skills = (await import("../../tools/init.ts")).initHome(home);
      const lines = [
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
    answering((options) =>
      withClient(options, async (client) => {
        const status = await client.call("status");
        const parts = status.parts.map(({ name, ready, detail = "" }) => [name, ready ? "ready" : "NOT READY", detail]);
        const lines = [
          `Skillguard ${status.version} is ${status.ready ? "ready" : "not ready"} at ${status.http_url} and ${status.mesh_url}`,
          ...columns(parts, "  "),
          ...(status.observing ? ["OBSERVE MODE: tool calls are recorded, and none is blocked."] : []),
          ...(status.frozen ? ["The home is frozen."] : []),
          ...(status.clock_synchronised
            ? []
            : ["The clock has not synchronised, so leases from before this boot must wait."]),
        ];
        return { json: status, lines, exit: status.ready ? EXIT.yes : EXIT.fault };
      }),
    ),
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
        const revoked = changes.revoked.map((id) => `  revoked the credential of ${id}`);
        return {
          json: changes,
          lines: ["Reloaded.", ...revoked, ...changes.issued.map((id) => `  issued creds/${id}.json`)],
        };
      }),
    ),
  );
}
