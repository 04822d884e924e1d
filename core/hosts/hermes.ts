import { each, type HostProfile, PATH_PARAMS } from "./profile.ts";

export const HERMES: HostProfile = {
  name: "Hermes Agent",
  binaries: ["hermes", "hermes-agent", "hermes-acp"],
  configFolders: [".hermes"],
  configVariables: ["HERMES_HOME"],
  settingsFiles: [
    ".hermes/config.yaml",
    ".hermes/profiles/*/config.yaml",
    ".hermes/shell-hooks-allowlist.json",
    ".hermes/plugins/",
    ".hermes/profiles/*/plugins/",
  ],
  instructionFiles: [".hermes/", ".hermes.md", "HERMES.md", "AGENTS.md", "SOUL.md"],
  workFolders: [".hermes/plans/*/"],
  skillFolders: [".hermes/skills/"],
  secretFiles: [".hermes/**/auth.json", ".hermes/**/mcp-tokens/", ".anthropic_oauth.json"],

  tools: {
    terminal: { kind: "shell", command: ["command"], cwd: ["workdir"] },
    read_file: { kind: "read", path: PATH_PARAMS },
    write_file: { kind: "write", path: PATH_PARAMS, content: ["content"] },
    search_files: { kind: "search", path: PATH_PARAMS, glob: ["file_glob"] },
    web_search: { kind: "fetch", target: ["query"] },
    web_extract: { kind: "fetch", target: ["urls"] },
    cronjob: { kind: "schedule", what: ["action"] },
    ...each(["todo", "clarify"], { kind: "none" }),
  },
};
