import { each, type HostProfile, PATH_PARAMS, type Tool } from "./profile.ts";

const NONE = { kind: "none" } as const;

/** The plugin reports Code Mode's `exec` under this name, because it holds JavaScript and not shell. */
export const CODE_MODE_TOOL = "code_mode_exec";

/**
 * Review cannot tell what input will make a program do, and the program may hold what an earlier yes gave it. So even
 * a confined job gets no input unasked. Reading its output and stopping it are harmless.
 */
const RUNNING_PROGRAM: Tool = {
  kind: "effect",
  effect: "not_understood",
  target: "input to a program that is already running",
  instead: [
    { when: { param: "action", is: ["list", "poll", "log", "read", "kill", "clear", "remove"] }, action: NONE },
  ],
};

export const OPENCLAW: HostProfile = {
  name: "OpenClaw",
  binaries: ["openclaw"],
  configFolders: [".openclaw"],
  configVariables: ["OPENCLAW_STATE_DIR", "OPENCLAW_CONFIG_PATH"],
  settingsFiles: [
    "openclaw.json*",
    ".openclaw/extensions/",
    ".openclaw/plugins/",
    ".openclaw/state/",
    ".openclaw/exec-approvals.json",
  ],
  // MEMORY.md and USER.md are left out, because keeping them up to date is the agent's everyday work.
  instructionFiles: [
    ...["AGENTS.md", "SOUL.md", "HEARTBEAT.md", "IDENTITY.md", "TOOLS.md", "BOOT.md", "BOOTSTRAP.md"],
    ...[".openclaw/hooks/", ".openclaw/cron/"],
  ],
  skillFolders: [
    ".openclaw/skills/",
    ".openclaw/plugins/**/skills/",
    ".agents/skills/",
    "node_modules/openclaw/skills/",
  ],
  secretFiles: [".openclaw/credentials/", "auth-profiles.json", "openclaw-agent.sqlite*"],

  tools: {
    ...each(["exec", "bash"], {
      kind: "shell",
      command: ["command", "cmd"],
      cwd: ["workdir", "cwd"],
      env: ["env"],
      also: [
        {
          when: { param: "elevated", isNot: [] },
          action: { kind: "effect", effect: "privilege", target: "switching off the host's own sandbox" },
        },
        {
          when: { param: "host", isNot: ["auto", "sandbox", "gateway"] },
          action: { kind: "effect", effect: "remote_write", target: "running on another machine" },
        },
      ],
    }),
    [CODE_MODE_TOOL]: { kind: "code", code: ["code", "command"] },
    ...each(["process", "terminal"], RUNNING_PROGRAM),

    ...each(["read", "memory_get"], { kind: "read", path: PATH_PARAMS }),
    view_image: { kind: "read", path: [...PATH_PARAMS, "paths"] },
    write: { kind: "write", path: PATH_PARAMS, content: ["content"] },
    edit: { kind: "edit", path: PATH_PARAMS },
    apply_patch: { kind: "patch", patch: ["input", "patch"] },
    ...each(["ls", "find"], { kind: "list", path: PATH_PARAMS, glob: ["pattern"] }),
    grep: { kind: "search", path: PATH_PARAMS, glob: ["glob"] },

    web_fetch: { kind: "fetch", target: ["url"] },
    ...each(["web_search", "x_search"], { kind: "fetch", target: ["query"] }),
    browser: { kind: "browse", target: ["targetUrl", "url", "action"] },
    message: { kind: "message", to: ["target", "to", "channel"] },
    sessions_send: { kind: "message", agent: ["sessionKey", "session_key"], to: ["label", "agentId", "agent_id"] },
    ...each(["automations", "cron"], { kind: "schedule", what: ["action"] }),

    sessions_spawn: {
      kind: "delegate",
      cwd: ["cwd"],
      also: [
        {
          when: { param: "runtime", isNot: ["subagent"] },
          action: {
            kind: "effect",
            effect: "privilege",
            target: "another agent program, whose calls are not reviewed",
          },
        },
        {
          when: { param: "placement.kind", isNot: ["local"] },
          action: { kind: "effect", effect: "remote_write", target: "an agent on a cloud machine" },
        },
        ...["projectGitUrl", "project_git_url"].map((param) => ({
          when: { param, isNot: [] },
          action: { kind: "fetch", target: [param] } as const,
        })),
      ],
    },
    code_execution: { kind: "effect", effect: "remote_write", target: "running code on another machine" },

    ...each(["gateway", "openclaw"], { kind: "configure" }),
    plugins: {
      kind: "configure",
      instead: [
        { when: { param: "action", is: ["list", "inspect"] }, action: NONE },
        { when: { param: "action", is: ["search"] }, action: { kind: "fetch", target: ["query"] } },
      ],
    },

    heartbeat_respond: {
      ...NONE,
      also: [
        {
          when: { param: "scratch", isNot: [] },
          action: { kind: "effect", effect: "persistence", target: "the instructions for later heartbeats" },
        },
      ],
    },
    subagents: {
      kind: "message",
      to: ["target"],
      instead: [{ when: { param: "action", is: [undefined, "list", "wait", "cancel"] }, action: NONE }],
    },
    ...each(
      [
        ...["update_plan", "progress_card", "get_goal", "ask_user", "memory_search", "tool_search", "tool_describe"],
        ...["session_status", "sessions_yield", "agents_list", "agents_wait", "wait"],
      ],
      NONE,
    ),
  },
};
