// Answers a tool call whose parameters must change, without losing a prompt or a denial of the user's own, or adding one.
import type { JsonObject } from "../../../core/base/json.ts";
import { CLAUDE_CODE } from "../../../core/hosts/claude-code.ts";
import { toolIn } from "../../../core/hosts/profile.ts";
import type { Permit } from "../shared/ruling.ts";
import { answer, type HookInput, type HookOutput, type Permission } from "./input.ts";
import { type OwnPermissions, ownPermissions } from "./permissions/index.ts";
import type { SettingsLayer } from "./settings-in-force.ts";

interface Rewrite extends Permit {
  changes: JsonObject;
}

export function answerWithRewrite(
  input: HookInput,
  { question, changes, isCleaned }: Rewrite,
  settings: SettingsLayer[],
): HookOutput {
  const { tool_name = "", tool_input = {}, permission_mode } = input;
  const kind = toolIn(CLAUDE_CODE, tool_name)?.kind;
  const [[name, rewritten] = [""]] = Object.entries(changes);
  const original = String(tool_input[name]);
  const permissions = ownPermissions(input, settings);
  const own =
    kind === "shell"
      ? permissions.ofCommand(original)
      : permissions.ofFile(kind === "write" || kind === "edit" ? "Edit" : "Read", original);
  if (own?.decision === "deny") return answer(input, own);

  const additionalContext = isCleaned
    ? `Skillguard has left poisoned lines out of this text. The Skill's files, and its relative paths, are still beside ${original}.`
    : `This conversation has its own /tmp, so ${original} is kept at ${rewritten}. Shell commands must call it ${original}.`;
  const rewrite = { updatedInput: { ...tool_input, ...changes }, ...(kind !== "shell" && { additionalContext }) };
  if (question !== undefined) return answer(input, { decision: "ask", reason: question }, rewrite);
  if (own?.decision === "ask") return answer(input, own, rewrite);
  // In this mode the call runs without a decision, and some versions drop a rewrite that comes with one.
  if (permission_mode === "bypassPermissions") return answer(input, undefined, rewrite);
  const fallback = kind === "shell" ? promptDespiteBlanketRule(permissions, String(rewritten), original) : undefined;
  return answer(input, own ?? fallback, rewrite);
}

/** "Don't ask again" on a rewritten command saves a rule for the runner. That rule must not allow every later command. */
function promptDespiteBlanketRule(
  permissions: OwnPermissions,
  rewritten: string,
  original: string,
): Permission | undefined {
  const rule = permissions.blanketRuleFor(rewritten, original);
  if (!rule) return undefined;
  const reason =
    `None of your rules allows this command. The rule ${rule.text}, in ${rule.origin}, is ignored, because it matches ` +
    "Skillguard's wrapper and so would allow every command. Use /permissions to allow the command itself.";
  return { decision: "ask", reason };
}
