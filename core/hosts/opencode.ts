import { each, type HostProfile, PATH_PARAMS } from "./profile.ts";

export const OPENCODE: HostProfile = {
  name: "OpenCode",
  binaries: ["opencode"],
  configFolders: [".opencode", ".config/opencode"],
  configVariables: ["OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"],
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
  skillFolders: [".opencode/skills/", ".config/opencode/skills/"],
  secretFiles: ["opencode/auth.json", "opencode/mcp-auth.json"],

  tools: {
    bash: { kind: "shell", command: ["command"], cwd: ["workdir"] },
    read: { kind: "read", path: PATH_PARAMS },
    write: { kind: "write", path: PATH_PARAMS, content: ["content"] },
    edit: { kind: "edit", path: PATH_PARAMS },
    apply_patch: { kind: "patch", patch: ["patchText"] },
    ...each(["glob", "list"], { kind: "list", path: PATH_PARAMS, glob: ["pattern"] }),
    grep: { kind: "search", path: PATH_PARAMS, glob: ["include"] },
    webfetch: { kind: "fetch", target: ["url"] },
    websearch: { kind: "fetch", target: ["query"] },
    task: { kind: "delegate" },
    ...each(["todowrite", "todoread", "question"], { kind: "none" }),
  },
};
