import { each, type HostProfile, PATH_PARAMS } from "./profile.ts";

/** A hook is told a tool's name either alone, or straight after its namespace. */
const spelt = (namespace: string, ...names: string[]) => names.flatMap((name) => [name, namespace + name]);

export const CODEX: HostProfile = {
  name: "Codex",
  binaries: ["codex"],
  configFolders: [".codex"],
  configVariables: ["CODEX_HOME"],
  settingsFiles: [".codex/config.toml", ".codex/*.toml", ".codex/hooks.json", ".codex/rules/", "/etc/codex/*.toml"],
  instructionFiles: [".codex/", ".codex-plugin/", ".agents/plugins/", "AGENTS.md", "AGENTS.override.md"],
  workFolders: [".codex/worktrees/"],
  skillFolders: [".codex/skills/", ".codex/plugins/**/skills/", ".agents/skills/", "/etc/codex/skills/"],
  secretFiles: [".codex/auth.json"],

  tools: {
    ...each(["Bash", "shell", "shell_command", "exec_command"], {
      kind: "shell",
      command: ["command", "cmd"],
      cwd: ["workdir", "cwd"],
      env: ["env"],
      also: ["sandbox_permissions", "with_escalated_permissions"].map((param) => ({
        when: { param, isNot: ["use_default"] },
        action: { kind: "effect", effect: "privilege", target: "switching off the host's own sandbox" },
      })),
    }),
    apply_patch: { kind: "patch", patch: ["input", "command"] },
    view_image: { kind: "read", path: PATH_PARAMS },
    write_stdin: {
      kind: "effect",
      effect: "not_understood",
      target: "input to a program that is already running",
      instead: [{ when: { param: "chars", is: [undefined, ""] }, action: { kind: "none" } }],
    },
    read_mcp_resource: { kind: "fetch", target: ["uri"] },

    spawn_agent: { kind: "delegate" },
    ...each(spelt("multi_agent_v1", "send_input"), { kind: "message", agent: ["target"] }),
    ...each(
      [
        ...spelt("multi_agent_v1", "wait_agent", "close_agent", "resume_agent"),
        ...spelt("goals", "create_goal", "get_goal", "update_goal"),
        ...spelt("message_user", "request_user_input"),
        ...["update_plan", "tool_search", "list_agent_models", "list_mcp_resources", "list_mcp_resource_templates"],
      ],
      { kind: "none" },
    ),
  },
};
