import { each, type HostProfile, PATH_PARAMS } from "./profile.ts";

const FOLDER_PARAMS = ["dir_path", ...PATH_PARAMS];

export const GEMINI: HostProfile = {
  name: "Gemini CLI",
  binaries: ["gemini"],
  configFolders: [".gemini"],
  configVariables: ["GEMINI_CLI_HOME", "GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH"],
  settingsFiles: [
    ".gemini/settings.json*",
    ".gemini/trustedfolders.json",
    ".gemini/trusted_hooks.json",
    ".gemini/policies/",
    "/etc/gemini-cli/",
    "/Library/Application Support/GeminiCli/",
  ],
  instructionFiles: [".gemini/", "GEMINI.md"],
  workFolders: [".gemini/worktrees/"],
  skillFolders: [".gemini/skills/", ".gemini/extensions/*/skills/", ".agents/skills/"],
  secretFiles: [".gemini/oauth_creds.json", ".gemini/*-tokens.json"],

  tools: {
    run_shell_command: { kind: "shell", command: ["command"], cwd: ["dir_path", "directory"] },
    read_file: { kind: "read", path: [...PATH_PARAMS, "absolute_path"] },
    write_file: { kind: "write", path: PATH_PARAMS, content: ["content"] },
    replace: { kind: "edit", path: PATH_PARAMS },
    ...each(["glob", "list_directory"], { kind: "list", path: FOLDER_PARAMS, glob: ["pattern"] }),
    ...each(["grep_search", "search_file_content"], {
      kind: "search",
      path: FOLDER_PARAMS,
      glob: ["include_pattern", "include"],
    }),
    web_fetch: { kind: "fetch", target: ["url", "prompt"] },
    google_web_search: { kind: "fetch", target: ["query"] },
    ...each(["ask_user", "write_todos", "enter_plan_mode", "exit_plan_mode", "complete_task"], { kind: "none" }),
  },
};
