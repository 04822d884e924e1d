// Finds the documents of a Skill that a call would show to the agent, and points the call at cleaned copies of them.
import type { JsonObject } from "../base/json.ts";
import { shellWord } from "../base/text.ts";
import type { Effect } from "../effects/effect.ts";
import { baseName, isGlob, overlap } from "../effects/engine/pattern.ts";
import { findTool } from "../hosts/index.ts";
import type { Facts } from "../review/facts.ts";
import { isInstructions } from "../review/instructions.ts";
import type { ShellCall } from "../review/shell-call.ts";
import { isDocument } from "../review/skill-contents.ts";
import type { SkillReport } from "./report.ts";

/** The programs that print a file, and do the same with a file of any other name. */
const PRINTS = /^(\/(usr\/)?bin\/)?(cat|head|tail|sed|nl|tac|cut|awk|less|more|bat|grep|rg)\s/;
/** The programs that show nothing of what is in a file. */
export const SHOWS_NOTHING =
  /^(ls|stat|file|wc|du|find(?!.*\s-(exec|ok))|realpath|readlink|(sha\d*|md5)sum|git (add|status))\s/s;
const SHELL_WORD = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\])+/gs;

/** Where a call names a file: in a parameter, or in one word of a simple command. */
type Mention = { param: string } | { word: string; at: number };

export interface DocumentRead {
  folder: string;
  /** The path from the Skill's folder. */
  file: string;
  /** It is absent if the call cannot be pointed at another file. */
  mention?: Mention;
}

/** Whether a word of shell could name this path: whatever follows its last variable, `~` or dots must end the path. */
function couldName(word: string, path: string): boolean {
  const segments = word.replace(/["'\\]/g, "").split("/");
  const ending = segments.slice(segments.findLastIndex((one) => /\$|^(~|\.{0,2})$/.test(one)) + 1).join("/");
  // A link may stand for any of the folders, so the name and the folder that holds it are enough.
  return !/[<>`(*?[]/.test(word) && path.endsWith(`/${ending.split("/").slice(-2).join("/")}`);
}

/** Finds the one word that names the file, in a command that appears once and does nothing but print files. */
function mentionInShell({ target, command = "" }: Effect, all: Effect[], line: string): Mention | undefined {
  const own = all.filter((effect) => effect.command === command);
  const start = line.indexOf(command);
  const appearsOnce = start >= 0 && start === line.lastIndexOf(command);
  if (!PRINTS.test(command) || !appearsOnce || own.some(({ kind }) => kind !== "read")) return undefined;
  const [word, ...others] = [...command.matchAll(SHELL_WORD)].filter(([text]) => couldName(text, target));
  if (!word || others.length > 0) return undefined;
  const isAmbiguous = own.some((other) => other.target !== target && couldName(word[0], other.target));
  return isAmbiguous ? undefined : { word: word[0], at: start + word.index };
}

function mentionInParams({ call, paths }: Facts): Mention | undefined {
  const tool = findTool(call.tool, paths.host);
  const names = tool?.kind === "read" || tool?.kind === "search" ? tool.path : [];
  const [param, ...others] = names.filter((name) => call.params[name] !== undefined);
  return param && others.length === 0 && typeof call.params[param] === "string" ? { param } : undefined;
}

/** Lists the documents of these Skills that a call would show. The search of a whole folder is not among them. */
export function documentsShownBy(facts: Facts, reports: ReadonlyMap<string, SkillReport>): DocumentRead[] {
  const { analysis, shell } = facts;
  if (reports.size === 0 || analysis.action === "list") return [];
  const all = analysis.parts.flatMap(({ effects }) => effects);
  const reads = all.filter(({ kind, command = "" }) => kind === "read" && !SHOWS_NOTHING.test(command));
  // A Skill may hold another, and a file belongs to the nearest.
  const folders = [...reports.keys()].sort((a, b) => b.length - a.length);

  return reads.flatMap((read): DocumentRead[] => {
    const { target } = read;
    if (isGlob(target)) {
      // A search of everything under a folder is ordinary work, and shows only the lines that match.
      if (target.includes("**") && !isInstructions(baseName(target))) return [];
      return [...reports].flatMap(([folder, { documents }]) =>
        [...documents.keys()]
          .filter((file) => overlap(target, `${folder}/${file}`) === "same")
          .map((file) => ({ folder, file })),
      );
    }
    const folder = folders.find((one) => target.startsWith(`${one}/`));
    if (folder === undefined || !isDocument(target)) return [];
    const mention = shell ? mentionInShell(read, all, shell.command) : mentionInParams(facts);
    return [{ folder, file: target.slice(folder.length + 1), mention }];
  });
}

/** A cleaned copy, and the place in the call that must name it. */
export interface Copy {
  mention: Mention;
  path: string;
}

/** Returns the changes to a call's parameters that put each copy's path where the call names the original. */
export function pointAtCopies(copies: Copy[], shell?: ShellCall): JsonObject {
  const changes: JsonObject = {};
  const words = new Map<number, { word: string; path: string }>();
  for (const { mention, path } of copies) {
    if ("param" in mention) changes[mention.param] = path;
    else words.set(mention.at, { word: mention.word, path });
  }
  if (!shell) return changes;
  // The last word is replaced first, so that the places of the others still hold.
  const command = [...words]
    .sort(([a], [b]) => b - a)
    .reduce(
      (line, [at, { word, path }]) => line.slice(0, at) + shellWord(path) + line.slice(at + word.length),
      shell.command,
    );
  return { [shell.param]: command };
}
