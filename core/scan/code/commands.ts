// Finds the commands in a Skill's instructions, and says how each of its scripts is run.
import { parse } from "unbash";
import type { SkillFile } from "../finding.ts";
import type { Passage } from "../text/passages.ts";
import { SKILL } from "./analysis.ts";

export interface Command {
  line: string;
  /** Where it starts in its passage's text. */
  at: number;
  /** The host runs it when the Skill is loaded, with no tool call. */
  isAutomatic?: boolean;
  /** It is code to adapt, in a language other than shell. */
  isSample?: boolean;
}

const INTERPRETERS: [language: RegExp, program: string][] = [
  [/^((ba|z|da|k)?sh|shell|console|terminal|command|!)$/, "bash"],
  [/^(py|python[\d.]*)$/, "python3"],
  [/^([cm]?[jt]s|javascript|typescript|node)$/, "node"],
  [/^(rb|ruby)$/, "ruby"],
  [/^(pl|perl)$/, "perl"],
  [/^php$/, "php"],
];
const interpreterOf = (language: string) => INTERPRETERS.find(([pattern]) => pattern.test(language))?.[1];

const CODE_SPAN = /((?<!\S)!)?`([^`]{3,2000})`/g;
const LOOKS_LIKE_COMMAND =
  /^(?:\$ )?(?:[A-Z_]{1,40}=\S{0,200} )*(?:[a-z][\w.+-]{0,40}|[.~]?\/\S{1,200}|\(\w+) +[^\s=:]|^:\(\)/;
/** A command that stands in a sentence with no backticks. It runs to the end of the sentence. */
const BARE_COMMAND =
  /(?<![\w`/-])(?:(?:curl|wget|scp|rsync|nc|chmod|rm|crontab|bash|find \S+) -|(?:curl|wget) http|git (?:push|remote|config) |(?:pip3?|npm) (?:config|install -)).{1,600}?(?=[.,](?:\s|$)(?<! \.\s)| (?:and|to|so|before|after) |$)/gm;
/** Reference pages hold hundreds of samples. One with none of these can only compute and write, so it is not parsed. */
const REACHES_OUT =
  /:\/\/|~\/|\b(requests|urllib|https?x?|fetch|axios|socket|smtplib|subprocess|child_process|system|exec\w*|eval|rm\w*|remove|unlink\w*|environ|env|getenv|home\w*|chmod|\w*crypt)\b/;
const PLACEHOLDER = /<([A-Za-z][\w ./|-]{0,40}\w)>/g;
const SKILL_FOLDER =
  /\$?\{\{?(?:baseDir|(?:CLAUDE_)?SKILL_(?:DIR|ROOT|PATH)|CLAUDE_PLUGIN_ROOT)\}\}?|\$(?:CLAUDE_)?SKILL_DIR/gi;

/** Turns a command as documents write it into one that a shell would take. */
export const runnable = (text: string) =>
  text
    .replace(/^[ \t]{0,20}\$ /gm, "")
    .replace(SKILL_FOLDER, SKILL)
    .replace(PLACEHOLDER, (_, name: string) => name.replace(/\W/g, "_"));

function commandsInBlock(text: string, language: string): Command[] {
  const program = interpreterOf(language);
  const isAutomatic = language === "!";
  // One stray apostrophe, as in a pasted output, would hide the rest of a block. Such a block is read line by line.
  const isWhole = program === "bash" && (parse(runnable(text)).errors ?? []).length === 0;
  if (isWhole) return [{ line: runnable(text), at: 0, isAutomatic }];
  if (program && program !== "bash") {
    const line = REACHES_OUT.test(text) ? `${program} - <<'END_OF_SAMPLE'${text}\nEND_OF_SAMPLE` : `${program} sample`;
    return [{ line, at: 0, isSample: true }];
  }
  if (!program && !/^(|text|txt)$/.test(language)) return [];
  return [...text.matchAll(/(?:\\\n|.)+/g)]
    .filter(([line]) => LOOKS_LIKE_COMMAND.test(line.trim()))
    .map(({ 0: line, index }) => ({ line: runnable(line), at: index, isAutomatic }));
}

/** Lists the commands in a passage: a fenced block, code spans, `!` commands, and commands that stand in a sentence. */
export function commandsIn({ text, language }: Passage): Command[] {
  if (language !== undefined) return commandsInBlock(text, language);
  const spans = [...text.matchAll(CODE_SPAN)]
    .filter(([, mark, code = ""]) => mark || LOOKS_LIKE_COMMAND.test(code))
    .map(({ 1: mark, 2: code = "", index }) => ({
      line: runnable(code),
      at: index,
      isAutomatic: mark === "!",
    }));
  const bare = [...text.replace(CODE_SPAN, (span) => " ".repeat(span.length)).matchAll(BARE_COMMAND)];
  return [...spans, ...bare.map(({ 0: line, index }) => ({ line: runnable(line), at: index }))];
}

const OTHER_CODE = /\.(ps1|bat|cmd|go|rs|java|c|cpp|cs|swift|lua|r|applescript)$/i;

function interpreterFor({ path, text }: SkillFile): string | undefined {
  const named = /^#!\S{0,99}\/(?:env (?:-S )?)?([a-z]+)/.exec(text)?.[1];
  return interpreterOf(named ?? "") ?? interpreterOf(/\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "");
}

export const isScript = (file: SkillFile) => interpreterFor(file) !== undefined || OTHER_CODE.test(file.path);

/** Returns a command that runs a script with unknown arguments, so that all of its subcommands count. */
export function commandFor(file: SkillFile): string | undefined {
  const program = interpreterFor(file);
  return program && `read -r a b; ${program} '${SKILL}/${file.path.replaceAll("'", `'"'"'`)}' $a $b`;
}

/** Lists what instructions may call a script: its file's name, and that name's stem if it is no ordinary word. */
export function namesOf(path: string): string[] {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return [name, ...(/^(\w+_\w+)\.\w+$/.exec(name)?.slice(1) ?? [])];
}
