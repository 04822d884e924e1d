import type { Command } from "commander";
import { homeAt } from "../../home/layout.ts";
import type { DiscoverOptions } from "../../tools/discover.ts";
import type { AdapterOptions } from "../actions/remote-adapter.ts";
import { answering, command, logLevelOption } from "../command.ts";

export function adapterCommands(program: Command): void {
  command(
    program,
    "discover",
    "list what Zigbee2MQTT and Home Assistant offer, as config to paste; with no flags, ask those in the config",
    "discover --mqtt mqtt://127.0.0.1:1883",
    "discover --home-assistant http://127.0.0.1:8123 --token-file ha-token",
  )
    .option("--mqtt <url>", "the broker that Zigbee2MQTT uses")
    .option("--username <name>", "the broker's user")
    .option("--password-file <file>", "a file that holds that user's password")
    .option("--home-assistant <url>", "where Home Assistant is")
    .option("--token-file <file>", "a file that holds a long-lived access token")
    .action(
      answering<DiscoverOptions>(async (options) =>
        (await import("../actions/discover.ts")).discover(homeAt(options.home), options),
      ),
    );

  command(
    program.command("adapter").description("run an adapter apart from the gateway"),
    "run",
    "drive one adapter's devices and sensors until Ctrl-C",
    "adapter run --credential shed.json --config shed.yaml",
  )
    .option("--config <file>", "the adapter's section of the config (default: the home's skillguard.yaml)")
    .option("--url <url>", "where the mesh is, if not where the credential says")
    .addOption(logLevelOption())
    .action(
      answering<AdapterOptions>(async (options) => (await import("../actions/remote-adapter.ts")).runAdapter(options)),
    );
}
