// Confines a command without changing it, so that OpenCode applies its permission rules to the agent's own words.
// OpenCode is given our script as its shell. Once the rules have passed, the script gets the line to run in a variable.
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { setBounded } from "../../../core/base/bounded-map.ts";
import { shellWord } from "../../../core/base/text.ts";
import { type CallInput, type Hooks, keyOf } from "./api.ts";

const SCRIPT = fileURLToPath(new URL("./skillguard-shell", import.meta.url));
/** OpenCode gives the agent bash in place of these, because models do not write their syntax. */
const NOT_FOR_AGENTS = ["fish", "nu"];
const MAX_LINES = 1000;

export interface Shell {
  hooks: Pick<Hooks, "config" | "tool.definition" | "shell.env">;
  /** Whether OpenCode has been seen to use our script. If it ignored the setting, a command would run unconfined. */
  isInUse(): boolean;
  /** Makes this call run `line` in place of its command. */
  runInstead(call: CallInput, line: string): void;
  /** Makes this call run its own command, even if an earlier call with the same id has left a line. */
  runAsGiven(call: CallInput, command: string): void;
}

export function createShell(): Shell {
  /** A line is kept after its call ends. Some models reuse ids, and a call that found no line would run unconfined. */
  const lines = new Map<string, string>();
  let usersShell = "/bin/sh";
  let isInUse = false;
  const agentsShell = () => (NOT_FOR_AGENTS.includes(basename(usersShell)) ? "bash" : usersShell);

  return {
    isInUse: () => isInUse,
    runInstead: (call, line) => setBounded(lines, keyOf(call), line, MAX_LINES),
    runAsGiven(call, command) {
      if (lines.has(keyOf(call))) lines.set(keyOf(call), `exec ${shellWord(agentsShell())} -c ${shellWord(command)}`);
    },

    hooks: {
      async config(config) {
        if (config.shell !== SCRIPT) usersShell = config.shell || process.env.SHELL || "bash";
        config.shell = SCRIPT;
      },

      // The tool's description names the shell that OpenCode has settled on.
      async "tool.definition"({ toolID }, definition) {
        if (toolID !== "bash") return;
        isInUse = definition.description.includes(basename(SCRIPT));
        definition.description = definition.description.replaceAll(basename(SCRIPT), basename(agentsShell()));
      },

      async "shell.env"(call, { env }) {
        env.SKILLGUARD_SHELL = call.callID === undefined ? usersShell : agentsShell();
        env.SKILLGUARD_LINE = lines.get(keyOf(call)) ?? "";
      },
    },
  };
}
