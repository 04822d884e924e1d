// Works out what Claude Code's own permission rules would have made of a call, had the hook not rewritten it.
// Claude Code applies them only to the rewritten call. Where its behaviour is unclear, this prompts rather than allows.
import { homedir } from "node:os";
import { resolve } from "node:path";
import { readPath } from "../../../../core/base/json.ts";
import { valuesOfFlag } from "../../shared/command-line.ts";
import { isWithin, realPath } from "../../shared/files.ts";
import { type HookInput, type Permission, workspaceOf } from "../input.ts";
import type { SettingsLayer } from "../settings-in-force.ts";
import { changesFiles, isReadOnly, needsExactRule, readsFiles } from "./programs.ts";
import { coversCommand, coversPath, type Rule, rulesIn } from "./rules.ts";
import { type SimpleCommand, splitCommand } from "./shell.ts";

/** The modes in which an allow rule is enough. In `auto`, Claude Code drops broad rules and asks its classifier. */
const MODES_WITH_ALLOW_RULES = ["default", "acceptEdits", "dontAsk"];

/** Each method returns undefined where Claude Code would go by its permission mode, which by default is to prompt. */
export interface OwnPermissions {
  ofCommand(command: string): Permission | undefined;
  ofFile(access: "Read" | "Edit", path: string): Permission | undefined;
  /** Finds an allow rule that covers the runner's part of a rewritten command, and so covers any command at all. */
  blanketRuleFor(rewritten: string, original: string): Rule | undefined;
}

const ALLOWED: Permission = { decision: "allow", reason: "Claude Code's own rules allow the original call." };

export function ownPermissions(input: HookInput, layers: SettingsLayer[]): OwnPermissions {
  const { cwd, permission_mode: mode = "default", tool_name = "" } = input;
  const workspace = workspaceOf(input);
  const rules = rulesIn(layers, workspace);
  const shellRules = rules.filter(({ tool }) => tool === "Bash" || tool === tool_name);
  const allowsByRule = MODES_WITH_ALLOW_RULES.includes(mode);
  const allowRules = shellRules.filter(({ behaviour }) => behaviour === "allow");
  const setting = (key: string) => layers.flatMap(({ settings }) => readPath(settings, ["permissions", key]) ?? []);

  const absolute = (path: string, from = cwd) => resolve(from, path.replace(/^~(?=\/|$)/, homedir()));
  const workingFolders = [workspace, ...setting("additionalDirectories"), ...valuesOfFlag("--add-dir")].map((folder) =>
    realPath(absolute(String(folder), workspace)),
  );
  const isInside = (path: string) =>
    path === "/dev/null" || workingFolders.some((folder) => isWithin(folder, realPath(absolute(path))));

  const rulesForFile = (access: "Read" | "Edit", path: string, from = cwd) =>
    rules.filter(
      (rule) =>
        rule.tool === access &&
        [absolute(path, from), realPath(absolute(path, from))].some((name) => coversPath(rule, name, cwd)),
    );

  /** Claude Code also applies Read and Edit rules to the files that a command is seen to name. */
  function rulesForFilesOf(part: SimpleCommand, folders: string[]): Rule[] {
    const read = [...part.inputs, ...(readsFiles(part) ? part.operands : [])];
    const changed = [...part.outputs, ...(changesFiles(part) ? part.operands : [])];
    return folders.flatMap((folder) => [
      ...read.flatMap((path) => rulesForFile("Read", path, folder)),
      ...changed.flatMap((path) => rulesForFile("Edit", path, folder)),
    ]);
  }

  function runsUnprompted(part: SimpleCommand): boolean {
    const staysInside = [...part.operands, ...part.inputs].every(isInside);
    const editsAreAccepted = mode === "acceptEdits";
    if (part.outputs.some((path) => !editsAreAccepted || !isInside(path))) return false;
    if (part.isLiteral && staysInside && (isReadOnly(part) || (editsAreAccepted && changesFiles(part)))) return true;
    if (!staysInside && setting("blockReadsOutsideWorkingDirectories").includes(true)) return false;
    const usable = allowRules.filter(({ pattern }) => !(needsExactRule(part) && pattern?.includes("*")));
    return allowsByRule && usable.some((rule) => part.allowedAs.some((text) => coversCommand(rule, text)));
  }

  return {
    ofCommand(command) {
      const { parts, isPlain } = splitCommand(command);
      const texts = [command.trim(), ...parts.flatMap((part) => part.deniedAs)];
      const moves = parts.filter(({ program }) => program === "cd");
      const folders = [cwd, ...moves.flatMap(({ operands }) => operands.map((path) => absolute(path)))];
      const objection = objectionAmong([
        ...shellRules.filter((rule) => texts.some((text) => coversCommand(rule, text))),
        ...parts.flatMap((part) => rulesForFilesOf(part, folders)),
      ]);
      if (objection) return objection;
      const isExact = ({ pattern }: Rule) => pattern === command.trim();
      // Git in another folder could run that repository's hooks, so Claude Code prompts for it.
      const movesGit =
        parts.some(({ program }) => program === "git") && folders.some((folder) => folder !== absolute("."));
      const isAllowed =
        (allowsByRule && allowRules.some(isExact)) || (isPlain && !movesGit && parts.every(runsUnprompted));
      return isAllowed ? ALLOWED : undefined;
    },

    ofFile(access, path) {
      const covering = rulesForFile(access, path);
      // Claude Code keeps each session's scratchpad in this folder, and lets the agent use it freely.
      const isScratch = isWithin(`/tmp/claude-${process.getuid?.()}`, absolute(path));
      const isAllowed =
        isScratch ||
        (covering.length > 0 && allowsByRule) ||
        (isInside(path) && (access === "Read" || mode === "acceptEdits"));
      return objectionAmong(covering) ?? (isAllowed ? ALLOWED : undefined);
    },

    blanketRuleFor(rewritten, original) {
      const runners = splitCommand(rewritten).parts.filter(({ args }) => args.includes(original));
      const texts = [rewritten, ...runners.flatMap((part) => part.deniedAs)];
      // A rule for the whole tool is what the user meant, so it is no accident of the rewrite.
      return allowRules.find((rule) => rule.pattern !== undefined && texts.some((text) => coversCommand(rule, text)));
    },
  };
}

/** Returns the strictest of the deny and ask rules among these. */
function objectionAmong(rules: Rule[]): Permission | undefined {
  const [deny, ask] = ["deny", "ask"].map((wanted) => rules.find(({ behaviour }) => behaviour === wanted));
  if (deny) {
    const reason = `The user's permission rule ${deny.text} denies this call. Go on without it, or ask the user to run it.`;
    return { decision: "deny", reason };
  }
  return (
    ask && { decision: "ask", reason: `Your permission rule ${ask.text}, in ${ask.origin}, asks about this call.` }
  );
}
