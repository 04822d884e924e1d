import { each, type HostProfile, PATH_PARAMS, type ToolAction } from "./profile.ts";

const NONE = { kind: "none" } as const;
const notUnderstood = (target: string): ToolAction => ({ kind: "effect", effect: "not_understood", target });
const onlyLooks = (...actions: string[]) => [{ when: { param: "action", is: actions }, action: NONE }];

export const HERMES: HostProfile = {
  name: "Hermes Agent",
  binaries: ["hermes", "hermes-agent", "hermes-acp"],
  configFolders: [".hermes"],
  configVariables: ["HERMES_HOME", "HERMES_SAFE_MODE"],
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
    process: {
      ...notUnderstood("input to a program that is already running"),
      instead: onlyLooks("list", "poll", "log", "wait", "kill", "close"),
    },
    // Hermes starts the script itself, so it cannot be confined. Each tool that it calls is reviewed too.
    execute_code: notUnderstood("Python that Hermes runs outside the sandbox"),

    read_file: { kind: "read", path: PATH_PARAMS },
    write_file: { kind: "write", path: PATH_PARAMS, content: ["content"] },
    patch: {
      kind: "edit",
      path: PATH_PARAMS,
      instead: [{ when: { param: "mode", is: ["patch"] }, action: { kind: "patch", patch: ["patch"] } }],
    },
    search_files: {
      kind: "search",
      path: PATH_PARAMS,
      glob: ["file_glob"],
      instead: [{ when: { param: "target", is: ["files", "find"] }, action: { kind: "list", path: PATH_PARAMS } }],
    },

    ...each(["web_search", "x_search"], { kind: "fetch", target: ["query"] }),
    web_extract: { kind: "fetch", target: ["urls"] },
    browser_navigate: { kind: "browse", target: ["url"] },
    ...each(["browser_click", "browser_type", "browser_press", "browser_dialog"], {
      kind: "browse",
      target: ["ref", "key", "action"],
    }),
    browser_console: {
      ...NONE,
      also: [{ when: { param: "expression", isNot: [] }, action: notUnderstood("JavaScript in the browser") }],
    },
    send_message: { kind: "message", to: ["target"] },
    ha_call_service: { kind: "effect", effect: "remote_write", target: "a device, through Home Assistant" },

    cronjob: { kind: "schedule", what: ["action"], instead: onlyLooks("list") },
    delegate_task: { kind: "delegate" },
    // The plugin has a Skill's file reviewed as a read, once Hermes has found it. It adds `inline_shell` if that is on.
    skill_view: {
      ...NONE,
      also: [{ when: { param: "inline_shell", isNot: [] }, action: notUnderstood("the commands in a Skill's text") }],
    },
    skill_manage: { kind: "effect", effect: "persistence", target: "one of Hermes's Skills" },

    // Keeping its memory up to date is the agent's everyday work.
    ...each(["todo", "clarify", "memory", "session_search", "skills_list", "tool_search", "tool_describe"], NONE),
    ...each(["browser_snapshot", "browser_scroll", "browser_back", "browser_get_images", "browser_vision"], NONE),
  },
};
