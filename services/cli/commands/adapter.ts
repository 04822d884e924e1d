import type { Command } from "commander";
import type { DiscoverOptions } from "../actions/discover.ts";
import type { AdapterOptions } from "../actions/remote-adapter.ts";
import { answering, command, logLevelOption } from "../command.ts";

export function adapterCommands(program: Command): void {
  command(
    program,
    "discover",
    "find the devices of Zigbee2MQTT and Home Assistant; with no URL, ask the servers in the config",
    "discover --mqtt mqtt://127.0.0.1:1883",
    "discover --mqtt mqtt://127.0.0.1:1883 --write",
    "discover --home-assistant http://127.0.0.1:8123 --token-file ha-token",
  )
    .option("--mqtt <url>", "the broker that Zigbee2MQTT uses")
    .option("--username <name>", "the broker's user")
    .option("--password-file <file>", "a file that holds that user's password")
    .option("--zigbee2mqtt-topic <topic>", "Zigbee2MQTT's base topic, if it is not zigbee2mqtt")
    .option("--home-assistant <url>", "where Home Assistant is")
    .option("--token-file <file>", "a file that holds a long-lived access token")
    .option("--write", "add what is new to the config, and offer a Skill for each device")
    .option("--yes", "with --write, accept every Skill that is offered")
    .action(answering<DiscoverOptions>(async (options) => (await import("../actions/discover.ts")).discover(options)));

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
