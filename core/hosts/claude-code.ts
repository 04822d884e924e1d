import { each, type HostProfile, PATH_PARAMS, type Tool, type Variant } from "./profile.ts";

const UNSANDBOXED: Variant = {
  when: { param: "dangerouslyDisableSandbox", isNot: [] },
  action: { kind: "effect", effect: "privilege", target: "switching off the host's own sandbox" },
};

const SHELL: Tool = { kind: "shell", command: ["command"], also: [UNSANDBOXED] };

export const CLAUDE_CODE: HostProfile = {
  name: "Claude Code",
  binaries: ["claude"],
  configFolders: [".claude"],
  configVariables: ["CLAUDE_CONFIG_DIR"],
  workspaceVariables: ["CLAUDE_PROJECT_DIR"],
  settingsFiles: [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude/settings*",
    ".claude.json*",
    "managed-settings*/",
    "/etc/claude-code/managed-*",
    "/Library/Application Support/ClaudeCode/managed-*",
  ],
  instructionFiles: [".claude/", ".claude-plugin/", ".mcp.json", "CLAUDE.md", "CLAUDE.local.md"],
  workFolders: [".claude/plans/*/", ".claude/worktrees/"],
  skillFolders: [".claude/skills/", ".claude/plugins/**/skills/"],
  secretFiles: [".claude/.credentials.json"],

  tools: {
    Bash: SHELL,
    Monitor: {
      ...SHELL,
      also: [UNSANDBOXED, { when: { param: "ws", isNot: [] }, action: { kind: "fetch", target: ["ws.url"] } }],
      instead: [{ when: { param: "command", is: [undefined] }, action: { kind: "fetch", target: ["ws.url"] } }],
    },
    ...each(["Read", "NotebookRead", "LSP"], { kind: "read", path: PATH_PARAMS }),
    Write: { kind: "write", path: PATH_PARAMS, content: ["content"] },
    ...each(["Edit", "MultiEdit", "NotebookEdit"], { kind: "edit", path: PATH_PARAMS }),
    ...each(["Glob", "LS"], { kind: "list", path: PATH_PARAMS, glob: ["pattern"] }),
    Grep: { kind: "search", path: PATH_PARAMS, glob: ["glob"] },
    WebFetch: { kind: "fetch", target: ["url"] },
    WebSearch: { kind: "fetch", target: ["query"] },
    SendMessage: { kind: "message", agent: ["to", "recipient"] },
    Skill: { kind: "skill", name: ["skill", "command"], args: ["args"] },

    ...each(["Agent", "Task"], {
      kind: "delegate",
      instead: [
        {
          when: { param: "isolation", isNot: ["worktree"] },
          action: {
            kind: "effect",
            effect: "remote_write",
            target: "an agent in the cloud, where no call is reviewed",
          },
        },
      ],
    }),
    RemoteTrigger: { kind: "schedule", what: ["action"] },
    CronCreate: { kind: "schedule", what: ["prompt"] },
    ScheduleWakeup: {
      kind: "schedule",
      what: ["prompt"],
      instead: [{ when: { param: "stop", is: [true] }, action: { kind: "none" } }],
    },

    EnterWorktree: { kind: "list", path: ["path"] },
    ExitWorktree: {
      kind: "none",
      instead: [{ when: { param: "discard_changes", isNot: [] }, action: { kind: "discard" } }],
    },

    ...each(
      [
        ...["TodoWrite", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet", "EnterPlanMode", "ExitPlanMode"],
        ...["AskUserQuestion", "SendUserMessage", "Brief", "ReportFindings", "StructuredOutput", "SubagentHandback"],
        ...["BashOutput", "TaskOutput", "TaskStop", "KillShell", "KillBash", "CronList", "CronDelete"],
        ...["ToolSearch", "WaitForMcpServers", "ListAgents", "ListPeers", "ReadNotifications", "EndConversation"],
      ],
      { kind: "none" },
    ),
  },
};

/** Skills that are built into Claude Code, and so have no file. */
export const BUNDLED_SKILLS = [
  ...["batch", "claude-api", "code-review", "dataviz", "debug", "doctor", "fewer-permission-prompts", "init"],
  ...["keybindings-help", "loop", "plugin-authoring", "review", "run", "run-skill-generator", "schedule"],
  ...["security-review", "simplify", "update-config", "verify", "workflow-authoring"],
];

/** The form of the ids that Claude Code gives to the sub-agents of a session. */
export const SUBAGENT_ID = /^a[0-9a-f]{16}$/;

/** The folder in which Claude Code keeps a project's transcripts, saved tool results and memory. */
export const projectDataFolder = (configFolder: string, project: string) =>
  `${configFolder}/projects/${project.replace(/[^a-zA-Z0-9]/g, "-")}`;
