// Finds the commands that the user has told Gemini CLI to deny or to ask about.
import { readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { valuesOfFlag } from "../shared/command-line.ts";
import { attempt } from "../shared/files.ts";
import { ANY_PROGRAM, mentionsAny, programsQuotedIn, readRuleFiles } from "../shared/own-rules.ts";
import { geminiDir, SYSTEM_FOLDER } from "./folders.ts";
import { itemsOf, type SettingsLayer } from "./settings-in-force.ts";

const SHELL_ENTRY = /^(?:run_shell_command|ShellTool)\(\s*([^\s)]+)/;
const RESTRICTS = /\bdecision\s*=\s*["'](deny|ask_user)["']/;
const ABOUT_SHELL = /["'](run_shell_command|\*)["']|\bcommand(Prefix|Regex)\b/;
/** A rule that names an MCP server covers only that server's tools, even if its `toolName` is `*`. */
const ABOUT_MCP = /^\s*mcpName\s*=\s*["'][^"']/m;
const PREFIXES = /^\s*commandPrefix\s*=\s*(\[[^\]]*|.*)/m;

export function hasOwnRuleFor(command: string, workspace: string, layers: SettingsLayer[]): boolean {
  const programsIn = (key: string) => itemsOf(key, layers).flatMap((entry) => SHELL_ENTRY.exec(entry)?.[1] ?? []);
  const policies = policyPaths(workspace, layers)
    .flatMap((path) => readRuleFiles(path, ".toml"))
    .flatMap((text) => text.split(/^\s*\[\[/m))
    .filter((rule) => RESTRICTS.test(rule) && ABOUT_SHELL.test(rule) && !ABOUT_MCP.test(rule));
  return mentionsAny(command, [
    ...policies.flatMap((rule) => programsQuotedIn(PREFIXES.exec(rule)?.[1])),
    ...programsIn("tools.exclude"),
    ...programsIn("tools.confirmationRequired"),
    // This list denies every command that it does not name.
    ...programsIn("tools.core").map(() => ANY_PROGRAM),
  ]);
}

function policyPaths(workspace: string, layers: SettingsLayer[]): string[] {
  const installed = join(geminiDir(), "extensions");
  const extensions = attempt(() => readdirSync(installed))?.map((name) => join(installed, name)) ?? [];
  const named = [
    ...itemsOf("policyPaths", layers),
    ...itemsOf("adminPolicyPaths", layers),
    ...valuesOfFlag("--policy", "--admin-policy").flatMap((list) => list.split(",")),
  ];
  return [
    ...[SYSTEM_FOLDER, geminiDir(), join(workspace, ".gemini"), ...extensions].map((dir) => join(dir, "policies")),
    ...named.map((path) => resolve(workspace, path.replace(/^~(?=\/)/, homedir()))),
  ];
}
