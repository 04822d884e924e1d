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
    read_many_files: {
      kind: "search",
      path: [],
      glob: ["include"],
      // A pattern may also be a path out of the workspace.
      also: [{ when: { param: "include", isNot: [] }, action: { kind: "list", path: ["include"] } }],
    },
    web_fetch: { kind: "fetch", target: ["url", "prompt"] },
    google_web_search: { kind: "fetch", target: ["query"] },
    read_mcp_resource: { kind: "fetch", target: ["uri"] },
    activate_skill: { kind: "skill", name: ["name"], args: [] },
    invoke_agent: {
      kind: "delegate",
      // An agent that the user has defined may be a remote one, which gets the prompt and has no hook.
      instead: [
        {
          when: { param: "agent_name", isNot: ["generalist", "codebase_investigator", "cli_help"] },
          action: { kind: "effect", effect: "not_understood", target: "an agent that may run on another machine" },
        },
      ],
    },
    ...each(
      [
        ...["ask_user", "write_todos", "enter_plan_mode", "exit_plan_mode", "complete_task", "update_topic"],
        ...["get_internal_docs", "list_mcp_resources"],
        ...["list_background_processes", "read_background_output"],
        ...["tracker_create_task", "tracker_update_task", "tracker_get_task", "tracker_list_tasks"],
        ...["tracker_add_dependency", "tracker_visualize"],
      ],
      { kind: "none" },
    ),
  },
};
