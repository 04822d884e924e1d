import { each, type HostProfile, PATH_PARAMS } from "./profile.ts";

export const OPENCODE: HostProfile = {
  name: "OpenCode",
  binaries: ["opencode"],
  configFolders: [".opencode", ".config/opencode"],
  configVariables: ["OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "OPENCODE_CONFIG_CONTENT", "OPENCODE_PURE"],
  settingsFiles: [
    "opencode.json",
    "opencode.jsonc",
    ".opencode/plugin*/",
    ".config/opencode/plugin*/",
    ".config/opencode/config.json",
    "/etc/opencode/",
    "/Library/Application Support/opencode/",
  ],
  instructionFiles: [".opencode/", ".config/opencode/", "AGENTS.md"],
  workFolders: [".opencode/plans/*/"],
  skillFolders: [".opencode/skills/", ".opencode/skill/", ".config/opencode/skills/", ".config/opencode/skill/"],
  secretFiles: ["opencode/auth.json", "opencode/mcp-auth.json"],

  tools: {
    bash: { kind: "shell", command: ["command"], cwd: ["workdir"] },
    // Code Mode. Each MCP tool that the code calls is reviewed when it is called.
    execute: { kind: "code", code: ["code"] },
    ...each(["read", "lsp"], { kind: "read", path: PATH_PARAMS }),
    write: { kind: "write", path: PATH_PARAMS, content: ["content"] },
    edit: { kind: "edit", path: PATH_PARAMS },
    apply_patch: { kind: "patch", patch: ["patchText"] },
    ...each(["glob", "list"], { kind: "list", path: PATH_PARAMS, glob: ["pattern"] }),
    grep: { kind: "search", path: PATH_PARAMS, glob: ["include"] },
    webfetch: { kind: "fetch", target: ["url"] },
    websearch: { kind: "fetch", target: ["query"] },
    task: { kind: "delegate" },
    read_mcp_resource: { kind: "fetch", target: ["uri"] },
    // The plugin has a Skill's file reviewed as a read, once OpenCode has found it. Loading a Skill runs nothing.
    skill: { kind: "none" },
    ...each(["todowrite", "todoread", "question", "plan_exit", "invalid"], { kind: "none" }),
    ...each(["list_mcp_resources", "list_mcp_resource_templates"], { kind: "none" }),
  },
};
