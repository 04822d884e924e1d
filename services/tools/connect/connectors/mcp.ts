import { sectionOf } from "../../../../adapters/hosts/shared/settings.ts";
import { COMMAND_FILE } from "../../../system/installation.ts";
import type { Connector } from "../connector.ts";
import { removeAt } from "../json-removal.ts";
import { jsonEntries, plainJsonAdvice } from "../json-settings.ts";

export const MCP_CONNECTOR: Connector = {
  role: "agent",
  usualFile: () => ".mcp.json",
  entries: jsonEntries(
    (settings, credential) =>
      Object.assign(sectionOf(settings, "mcpServers", "skillguard"), {
        command: process.execPath,
        args: [COMMAND_FILE, "mcp", "--credential", credential],
      }),
    (settings) => removeAt(settings, ["mcpServers", "skillguard"]),
  ),
  advice: (_credential, file) => plainJsonAdvice(file),
};
