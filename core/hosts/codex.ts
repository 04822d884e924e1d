import { each, type HostProfile, PATH_PARAMS } from "./profile.ts";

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
    ...each(["shell", "shell_command", "exec_command"], {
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
    update_plan: { kind: "none" },
  },
};
