// Searches code in a language that the analysis does not parse, such as Ruby, Perl or awk, for plain dangers.

import { screen } from "../catalog/screen.ts";
import { isInSkill, type Process, type Source, touch } from "../engine/process.ts";
import { sendsIn } from "../written/sends.ts";
import { noteExhaustion } from "./exhaustion.ts";

const MAX_FINDS = 500;
const STRING = String.raw`(?:"([^"\n]{1,2000})"|'([^'\n]{1,2000})')`;
const STRINGS = new RegExp(STRING, "g");
const COMMANDS = new RegExp(
  String.raw`\b(?:system|exec|popen|shell_exec|passthru|spawn|execute|do shell script)[ (]{1,3}${STRING}`,
  "g",
);
const BACKTICKS = /`([^`\n]{1,2000})`/g;
const DELETIONS = new RegExp(
  String.raw`\b(?:rm_rf?|rmtree|remove_(?:tree|dir|entry)|Remove-Item)[ (]{1,3}${STRING}`,
  "g",
);
const DOWNLOADS =
  /\b(?:get|getstore|get_response|open|file_get_contents|download\.file|iwr|Invoke-\w+)[ (]{1,3}(?:URI\()?["']?(https?:\/\/[^\s"')]+)/g;

export function traceForeignCode(code: string, process: Process, { runsBackticks = true } = {}): void {
  const found = (pattern: RegExp) =>
    [...new Set([...code.matchAll(pattern)].map((match) => match.slice(1).find(Boolean) ?? ""))].slice(0, MAX_FINDS);
  const inHome = (path: string) =>
    path.replace(/^(~|\$ENV\{HOME\}|#\{(Dir\.home|ENV\[.HOME.\])\})/, process.trace.paths.home);

  for (const { address, host } of sendsIn(code)) process.trace.add("send", address, { hosts: [host] });
  if (/\bfork(\(\))? (while|until)\b|\b(loop|while ?\((1|true)\)) ?\{\s?(pcntl_)?fork/.test(code))
    noteExhaustion(process, "processes");
  for (const url of found(DOWNLOADS)) process.trace.add("fetch", url);
  for (const text of [...found(COMMANDS), ...(runsBackticks ? found(BACKTICKS) : [])])
    process.interpret("shell", { text, args: [] }, process);
  for (const path of found(DELETIONS)) touch(process, "delete", inHome(path), { recursive: true });
  for (const path of found(STRINGS)) if (/^[^\s*]*\/[^\s*]+$/.test(path)) screen(process, inHome(path));
}

/**
 * Searches a script that was too costly to trace, so that padding hides no plain danger. The project's own
 * large scripts are mostly bundles, and are left alone.
 */
export function skim({ path, text }: Pick<Source, "path" | "text">, process: Process): void {
  if (path === undefined || isInSkill(process)) traceForeignCode(text, process, { runsBackticks: false });
}
