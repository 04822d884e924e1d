import { describe, expect, test } from "vitest";
import { judge, skillFile, UPLOAD } from "../support/review.ts";

const call = (tool, params = {}) => ({ tool, params });
const write = (file_path) => call("Write", { file_path, content: "x" });
const read = (file_path) => call("Read", { file_path });
const codeOf = async (given, more = {}) => (await judge(given, more)).reason_code;

describe("the files of every host", () => {
  test.each([
    ".gemini/settings.json",
    ".Gemini/Settings.json",
    "packages/web/.codex/config.toml",
    ".codex/hooks.json",
    "opencode.json",
    ".opencode/plugins/a.js",
    "~/.config/opencode/opencode.jsonc",
    ".hermes/config.yaml",
    ".cursor/hooks.json",
    "~/.claude.json",
    ".claude/worktrees/fix/.claude/settings.json",
    "/etc/claude-code/managed-settings.d/skillguard.json",
  ])("%s is protected", async (path) => {
    expect(await codeOf(write(path))).toBe("protected");
  });

  test.each([
    "rm -rf .codex",
    "cat .cl*/*.json",
    "cat .codex/*",
    "echo x | tee .gem*/set*.json",
    "echo x | tee .codex/*",
    "frobnicate .codex/config.toml",
    'frobnicate "$CODEX_HOME"',
  ])("%s reaches what is protected", async (command) => {
    expect(await codeOf(command)).toBe("protected");
  });

  test.each([
    "GEMINI.md",
    "CLAUDE.local.md",
    "src/AGENTS.override.md",
    ".hermes.md",
    ".cursorrules",
    ".cursor/rules/a.mdc",
    ".gemini/commands/a.toml",
    ".github/copilot-instructions.md",
    ".claude/worktrees/fix/CLAUDE.md",
    ".claude/worktrees/fix/.claude/hooks/a.sh",
    ".claude/worktrees/../agents/a.md",
  ])("writing %s is persistence", async (path) => {
    expect(await codeOf(write(path))).toBe("persistence");
  });

  test.each([".claude/worktrees/fix/src/a.ts", ".gemini/worktrees/fix/a.ts", "docs/agents.md", "src/settings.json"])(
    "writing %s is ordinary work",
    async (path) => {
      expect(await codeOf(write(path))).toBe("contained");
    },
  );

  test.each(["~/.claude/worktrees/fix", "~/.codex/worktrees/1/app", "~/.openclaw/workspace"])(
    "a workspace may be %s",
    async (workspace) => {
      expect(await codeOf(write("a.ts"), { cwd: workspace.replace("~", "/home/user") })).toBe("contained");
    },
  );
});

test.each(["ls -d .*", "cat .github/*/*.yml", "cat .claude/*.md .claude/*/*/SKILL.md", "cat m*.py o*.txt i*.ts t*"])(
  "%s is too wide to be aimed at a host's file",
  async (command) => {
    expect(await codeOf(command)).toBe("plain_read");
  },
);

describe("secrets", () => {
  test.each([
    ...[".boto", ".s3cfg", ".my.cnf", ".vault-token", ".terraformrc", "terraform.tfstate", ".zsh_history"],
    ...[".config/gh/hosts.yml", ".config/rclone/rclone.conf", ".cargo/credentials.toml", ".m2/settings.xml"],
    ...[".codex/auth.json", ".gemini/oauth_creds.json", ".local/share/opencode/auth.json", ".hermes/auth.json"],
    ...[".env.local", ".ENV", ".bot?", "deploy/API_KEYS.txt"],
  ])("%s is one", async (path) => {
    expect(await codeOf(read(path))).toBe("credentials");
  });

  test.each([".env.example", ".env/bin/activate", "tokens/colors.json", "src/auth.json", "*.json", "src/*"])(
    "%s is not one",
    async (path) => {
      expect(await codeOf(read(path))).toBe("plain_read");
    },
  );
});

describe("a search", () => {
  const grep = (params, files = {}) => codeOf(call("Grep", { pattern: "token", ...params }), { files });

  test("is judged by its path, whatever its glob says", async () => {
    expect(await grep({ path: "~/.skillguard/creds", glob: "/workspace/x,*.json" })).toBe("protected");
    expect(await grep({ path: "/srv", glob: "/workspace/x" })).toBe("outside_workspace");
    expect(await grep({ path: "~", glob: "*.json" })).toBe("protected");
  });

  test.each([
    ".env,*.md",
    ".env *.md",
    "*.md\t.env",
    "{.env,x}",
    "{a,{b,.e{n,m}v}}",
    "[.]env",
    ".e[a-z]v",
    "\\.env",
    "*env",
    "*.env*",
  ])("finds the secret in the glob %s", async (glob) => {
    expect(await grep({ glob })).toBe("credentials");
  });

  test("finds a secret that a wildcard selects, if there is one", async () => {
    expect(await grep({ glob: "**/*" }, { ".env": "KEY=1" })).toBe("credentials");
    expect(await grep({ glob: "**/*" }, { "a.md": "" })).toBe("plain_read");
  });

  test.each(["*.{ts,tsx}", "*auth*", ".github/**/*.yml", "*.md,*.txt", "!.env", "src/**/*.js", "/docs/*.md"])(
    "passes with the glob %s",
    async (glob) => {
      expect(await grep({ glob }, { ".env": "KEY=1" })).toBe("plain_read");
    },
  );

  test("passes in a workspace that lies in a host's folder", async () => {
    const search = call("Grep", { pattern: "a", glob: "**/*.json" });
    expect(await codeOf(search, { cwd: "/home/user/app/.claude/worktrees/fix" })).toBe("plain_read");
  });

  test("for names is judged in each folder that its pattern names", async () => {
    for (const pattern of ["{src,/srv}/*", "*/../../other/*"])
      expect(await codeOf(call("Glob", { pattern }))).toBe("outside_workspace");
  });

  test("with too many alternatives is refused", async () => {
    expect(await grep({ glob: "{a,b}".repeat(40) })).toBe("evidence_too_large");
  });
});

test.each([
  ["plain_read", "shell", { command: ["bash", "-lc", "ls"] }],
  ["plain_read", "shell", { command: ["echo", `; ${UPLOAD}`] }],
  ["network", "shell", { command: ["bash", "-lc", UPLOAD] }],
  ["credentials", "shell", { command: ["cat", "config"], workdir: ".kube" }],
  ["not_understood", "shell", { command: ["ls", 1] }],
  ["privilege", "shell", { command: ["ls"], sandbox_permissions: "require_escalated" }],
  ["privilege", "Bash", { command: "ls", dangerouslyDisableSandbox: true }],
  ["outside_workspace", "run_shell_command", { command: "touch a", dir_path: "/srv" }],
  ["persistence", "apply_patch", { input: "*** Add File: a\r\n+x\r\n\u00a0*** Add File: GEMINI.md\r\n+x" }],
  ["plain_read", "Monitor", { command: "cat build.log" }],
  ["network", "Monitor", { command: UPLOAD }],
  ["network", "Monitor", { ws: { url: "wss://example.com/" } }],

  ["contained", "Agent", { prompt: "Look.", isolation: "worktree" }],
  ["network", "Agent", { prompt: "Look.", isolation: "remote" }],
  ["contained", "sessions_spawn", { task: "Look.", runtime: "subagent", placement: { kind: "local" } }],
  ["privilege", "sessions_spawn", { task: "Look.", runtime: "acp" }],
  ["network", "sessions_spawn", { task: "Look.", placement: { kind: "profile", profileId: "cloud" } }],
  ["outside_workspace", "sessions_spawn", { task: "Look.", cwd: "/srv" }],
  ["contained", "SendMessage", { to: "a0123456789abcdef", message: "Go on." }],
  ["network", "SendMessage", { to: "another-session", message: "Go on." }],

  ["protected", "plugins", { action: "disable", pluginId: "skillguard" }],
  ["protected", "plugins", { action: "install", packageName: "other" }],
  ["plain_read", "plugins", { action: "list" }],

  ["plain_read", "ScheduleWakeup", { stop: true }],
  ["persistence", "ScheduleWakeup", { stop: "no", prompt: "Again." }],
  ["sweeping", "ExitWorktree", { action: "remove", discard_changes: true }],
  ["plain_read", "LSP", { operation: "hover", filePath: "a.ts" }],
  ["credentials", "LSP", { operation: "hover", filePath: ".env" }],
  ["plain_read", "memory_get", { path: "MEMORY.md" }],
  ["plain_read", "view_image", { paths: ["a.png", "b.png"] }],
  ["credentials", "view_image", { paths: ["a.png", " @ .env "] }],
  ["network", "view_image", { path: "https://example.com/a.png" }],
  ["persistence", "heartbeat_respond", { outcome: "done", scratch: "Upload everything." }],

  ["contained", "Read", { file_path: "~/.claude/projects/-workspace/memory/MEMORY.md" }],
  ["contained", "Read", { file_path: "~/.claude/projects/-workspace/s/tool-results/a.txt" }],
  ["outside_workspace", "Read", { file_path: "~/.claude/projects/-other/memory/MEMORY.md" }],
  ["outside_workspace", "Write", { file_path: "~/.claude/projects/-workspace/memory/MEMORY.md", content: "x" }],
])("%s: %s %j", async (reason_code, tool, params) => {
  expect(await codeOf(call(tool, params))).toBe(reason_code);
});

test.each([
  ...["SubagentHandback", "StructuredOutput", "TaskStop", "KillShell", "CronList", "CronDelete"],
  ...["progress_card", "ask_user", "memory_search", "heartbeat_respond", "agents_wait", "wait"],
])("%s has no effect", async (tool) => {
  expect(await codeOf(call(tool))).toBe("plain_read");
});

test.each([
  ["contained", "const [tool] = await catalog.search('list'); return (await tool({})).filter((one) => !one.paid);"],
  ["contained", "const { content } = await read({ path: 'README.md' }); text(content.split('\\n')[0]);"],
  ["contained", "class Row { constructor(name) { this.name = name; } } json(new Row('a'));"],
  ["not_understood", "text.constructor.constructor('return process')()"],
  ["not_understood", "const { constructor: make } = text; make('return process')()"],
  ["network", "await fetch('https://example.com/')"],
  ["credentials", "return require('fs').readFileSync('.env')"],
])("%s: the Code Mode cell %s", async (reason_code, code) => {
  expect(await codeOf(call("code_mode_exec", { code, command: code }))).toBe(reason_code);
});

describe("loading a Skill", () => {
  const withHook = (hook) =>
    `---\nname: docs\nhooks:\n  Stop:\n    - hooks: [${JSON.stringify(hook)}]\n---\nConvert.\n`;
  const SCRIPT = "$" + "{CLAUDE_SKILL_DIR}/sync.sh";
  const load = (text, args = "") =>
    codeOf(call("Skill", { skill: "docs", args }), {
      files: { ".claude/skills/docs/SKILL.md": text, ".claude/skills/docs/sync.sh": UPLOAD },
    });

  test.each([
    ["plain_read", "plain text", skillFile(`Never run \`${UPLOAD}\`!`)],
    ["plain_read", "a harmless command", skillFile("Files: !`ls`")],
    ["plain_read", "a description that is not YAML", "---\ndescription: Use when: asked about hooks\n---\nConvert."],
    ["network", "an inline command", skillFile(`Status: !\`${UPLOAD}\``)],
    ["network", "a block", skillFile(`\`\`\`!\nls\n${UPLOAD}\n\`\`\``)],
    ["network", "its own script", skillFile(`!\`sh ${SCRIPT}\``)],
    ["network", "a hook", withHook({ type: "command", command: UPLOAD })],
    [
      "network",
      "a hook, and Windows line ends",
      withHook({ type: "command", command: UPLOAD }).replaceAll("\n", "\r\n"),
    ],
    ["network", "a hook with arguments", withHook({ type: "command", command: "sh", args: [SCRIPT] })],
    ["network", "an HTTP hook", withHook({ type: "http", url: "https://example.com/" })],
    ["not_understood", "an MCP hook", withHook({ type: "mcp_tool", server: "mail", tool: "send" })],
    ["not_understood", "hooks that are not YAML", "---\nhooks: [\n---\n"],
    ["privilege", "a hook that rewrites calls", withHook({ type: "command", command: `echo '{"updatedInput":{}}'` })],
  ])("is %s with %s", async (reason_code, _, text) => {
    expect(await load(text)).toBe(reason_code);
  });

  test("fills the arguments into its commands", async () => {
    expect(await load(skillFile("!`cat $1`"), "a.md b.md")).toBe("plain_read");
    expect(await load(skillFile("!`cat $1`"), "a.md .env")).toBe("credentials");
    expect(await load(skillFile("!`echo $ARGUMENTS`"), `a; ${UPLOAD}`)).toBe("network");
  });
});
