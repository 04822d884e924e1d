// One connector for each host that `connect` takes. `../connector.ts` says what a connector must provide.
import type { Connector } from "../connector.ts";
import type { ConnectableHost } from "../hosts.ts";
import { CLAUDE_CODE_CONNECTOR } from "./claude-code.ts";
import { CODEX_CONNECTOR } from "./codex.ts";
import { GEMINI_CONNECTOR } from "./gemini.ts";
import { HERMES_CONNECTOR } from "./hermes.ts";
import { MCP_CONNECTOR } from "./mcp.ts";
import { OPENCLAW_CONNECTOR } from "./openclaw.ts";
import { OPENCODE_CONNECTOR } from "./opencode.ts";

export const CONNECTORS: Record<ConnectableHost, Connector> = {
  "claude-code": CLAUDE_CODE_CONNECTOR,
  openclaw: OPENCLAW_CONNECTOR,
  codex: CODEX_CONNECTOR,
  gemini: GEMINI_CONNECTOR,
  opencode: OPENCODE_CONNECTOR,
  hermes: HERMES_CONNECTOR,
  mcp: MCP_CONNECTOR,
};
