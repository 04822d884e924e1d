/** The hosts that `connect` takes. The list is apart from their code, so that the command line loads only the names. */
export const CONNECTABLE_HOSTS = ["claude-code", "openclaw", "codex", "gemini", "opencode", "hermes", "mcp"] as const;

export type ConnectableHost = (typeof CONNECTABLE_HOSTS)[number];
