// Reads Claude Code's permission rules, and matches them in the way that its documentation describes.
import { homedir } from "node:os";
import { join } from "node:path";
import { type Json, readPath } from "../../../../core/base/json.ts";
import { valuesOfFlag } from "../../shared/command-line.ts";
import type { SettingsLayer } from "../settings-in-force.ts";

const BEHAVIOURS = ["deny", "ask", "allow"] as const;

export interface Rule extends Pick<SettingsLayer, "origin" | "root"> {
  behaviour: (typeof BEHAVIOURS)[number];
  /** The rule as it was written, such as `Bash(git push *)`. */
  text: string;
  tool: string;
  /** What is between the brackets. It is absent if the rule covers every use of the tool. */
  pattern?: string;
}

/** One flag's value can list several rules, with commas or spaces between them. */
const rulesOfFlag = (...flags: string[]) =>
  valuesOfFlag(...flags).flatMap((list) => list.match(/[^\s,(]+(\(.*?\)(?=$|[\s,]))?/g) ?? []);

export function rulesIn(layers: SettingsLayer[], workspace: string): Rule[] {
  const managed = layers.filter(({ source }) => source === "managed");
  const isManagedOnly = managed.some(
    ({ settings }) => readPath(settings, ["allowManagedPermissionRulesOnly"]) === true,
  );
  const permissions: Json = {
    allow: isManagedOnly ? [] : rulesOfFlag("--allowedTools", "--allowed-tools"),
    deny: rulesOfFlag("--disallowedTools", "--disallowed-tools"),
  };
  const flags = { origin: "the command line", root: workspace, settings: { permissions } };

  return [...(isManagedOnly ? managed : layers), flags].flatMap(({ origin, root, settings }) =>
    BEHAVIOURS.flatMap((behaviour) =>
      [readPath(settings, ["permissions", behaviour]) ?? []].flat().flatMap((entry) => {
        const [text, tool = "", pattern] = /^(\w+)(?:\((.*)\))?$/s.exec(String(entry).trim()) ?? [];
        const narrowing = pattern === "*" || pattern === "" ? undefined : pattern?.replace(/\\([()])/g, "$1");
        return text === undefined ? [] : { behaviour, text, tool, pattern: narrowing, origin, root };
      }),
    ),
  );
}

/** Whether `text` fits a pattern in which `*` stands for anything. It never backtracks, so a long command is no slower. */
function fits(pattern: string, text: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined || !text.startsWith(first)) return text === pattern;
  let end = first.length;
  for (const piece of rest) {
    const start = text.indexOf(piece, end);
    if (start < 0) return false;
    end = start + piece.length;
  }
  return text.slice(end).endsWith(last);
}

/** Whether a shell rule covers one command. `ls *` and `ls:*` both cover `ls` and `ls -l`, and neither covers `lsof`. */
export function coversCommand({ pattern = "*" }: Rule, command: string): boolean {
  const spaced = pattern.replace(/:\*$/, " *");
  return fits(spaced, command) || (spaced.endsWith(" *") && fits(spaced.slice(0, -2), command));
}

/** Whether a Read or Edit rule covers an absolute path. Its pattern is a line of .gitignore, apart from how it starts. */
export function coversPath({ pattern = "//**", root }: Rule, path: string, cwd: string): boolean {
  const starts: [prefix: string, folder: string][] = [
    ["//", "/"],
    ["~/", homedir()],
    ["/", root],
    ["", /\/./.test(pattern.replace(/^\.\//, "")) ? cwd : join(cwd, "**")],
  ];
  const [prefix = "", folder = ""] = starts.find(([start]) => pattern.startsWith(start)) ?? [];
  const namesOf = (text: string) => text.split("/").filter(Boolean);
  return leadsTo(namesOf(join(folder, pattern.slice(prefix.length))), namesOf(path));
}

/** Whether a glob's names match the start of a path's names, since a rule for a folder covers all that is in it. */
function leadsTo([glob, ...globs]: string[], names: string[]): boolean {
  if (glob === undefined) return true;
  if (glob === "**") return [...names, ""].some((_, skipped) => leadsTo(globs, names.slice(skipped)));
  return names[0] !== undefined && fits(glob, names[0]) && leadsTo(globs, names.slice(1));
}
