import type { HostProfile } from "./profile.ts";

/**
 * The files of agents that Skillguard has no adapter for: Cursor, GitHub Copilot, Windsurf, Cline, Roo Code, Continue,
 * Aider, Qwen Code, Kiro, Amp and Goose. A guarded agent could otherwise leave orders for an unguarded one.
 */
export const OTHER_AGENTS: HostProfile = {
  name: "other agents",
  binaries: ["cursor-agent", "copilot", "cline", "aider", "qwen", "kiro-cli", "amp"],
  configFolders: [".cursor", ".copilot", ".windsurf", ".qwen", ".kiro"],
  configVariables: [],
  settingsFiles: [
    ...[".cursor/hooks.json", ".cursor/cli.json", ".cursor/cli-config.json", "/etc/cursor/hooks.json"],
    ...[".github/hooks/", ".copilot/config.json", ".copilot/hooks/"],
    ...[".windsurf/hooks.json", ".codeium/windsurf/hooks.json", ".clinerules/hooks/"],
    ...[
      ".aider.conf.yml",
      ".qwen/settings.json",
      ".kiro/settings/",
      ".config/amp/settings.json*",
      ".config/goose/config.yaml",
    ],
  ],
  instructionFiles: [
    ...[".cursor/", ".cursorrules", ".windsurf/", ".windsurfrules", ".codeium/windsurf/"],
    ...[".github/copilot-instructions.md", ".github/instructions/", ".github/prompts/", ".github/agents/", ".copilot/"],
    ...[".vscode/mcp.json", ".vscode/settings.json"],
    ...[".clinerules/", ".roo/", ".roorules", ".roomodes", ".continue/", ".qwen/", "QWEN.md"],
    ...[".kiro/hooks/", ".kiro/steering/", ".kiro/agents/", ".amp/", "AGENT.md", ".goosehints"],
  ],
  workFolders: [".cursor/worktrees/", ".cursor/plans/*/"],
  skillFolders: [".cursor/skills/", ".copilot/skills/", ".qwen/skills/"],
  secretFiles: [".config/github-copilot/", ".config/cursor/auth.json", ".qwen/oauth_creds.json"],
  tools: {},
};
