import type { ParameterExpansionPart, ParsedScript, SyntaxNode, Word, WordPart } from "unbash";
import { forEachChild } from "unbash";
import { ANYTHING, couldBe, isExact, isGlob, NAME } from "../pattern.ts";

const MAX_FIELDS = 64;
/** Parts one field from the next while a word is being put together. */
export const BREAK = "\uf8f2";

/** What expanding a word needs of its shell. */
export interface Expander {
  variable(name: string): string | undefined;
  positional: string[];
  home: string;
  counted(value: string): string;
  /** Runs a substitution, and gives its output. */
  substitute(script: ParsedScript | undefined): string;
}

/** Runs the substitutions in something whose value we do not need. */
export function runSubstitutions(node: SyntaxNode, shell: Expander): void {
  if ("script" in node) shell.substitute(node.script);
  else forEachChild(node, (child) => runSubstitutions(child, shell));
}

/** One value, as in an assignment or between double quotes. */
export function expand(word: Word | undefined, shell: Expander): string {
  return word ? fieldsOf(word, shell, true).join(" ") : "";
}

export function fieldsOf(word: Word, shell: Expander, isQuoted = false): string[] {
  const choices = word.parts?.map((part) => choicesFor(part, shell, isQuoted)) ?? [[word.value]];
  const whole = choices.reduce((heads, tails) => {
    if (heads.length * tails.length > MAX_FIELDS) return [ANYTHING];
    return heads.flatMap((head) => tails.map((tail) => head + tail));
  });
  const withHome = (field: string) =>
    word.text.startsWith("~") ? field.replace(/^~[^/]*/, (tilde) => (tilde === "~" ? shell.home : ANYTHING)) : field;
  return whole
    .map(shell.counted)
    .flatMap((field) => (field.includes(BREAK) ? field.split(BREAK).filter(Boolean) : [field]))
    .map(withHome);
}

export function textOf(parts: readonly WordPart[], shell: Expander): string {
  return parts.map((part) => choicesFor(part, shell, true).join(" ")).join("");
}

function choicesFor(part: WordPart, shell: Expander, isQuoted: boolean): string[] {
  // Unquoted, an empty value is no field at all.
  const split = (value: string) => [isQuoted ? shell.counted(value) : shell.counted(value).replace(/\s+|^$/g, BREAK)];
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return [part.value];
    case "Glob":
      runSubstitutions(part, shell);
      return [part.kind === "bracket" ? "?" : part.value];
    case "DoubleQuoted":
    case "LocaleString":
      return [textOf(part.parts, shell)];
    case "SimpleExpansion":
      return split(parameter(part.text.slice(1), shell) ?? ANYTHING);
    case "ParameterExpansion":
      return split(operate(part, shell));
    case "CommandExpansion":
      return split(shell.counted(shell.substitute(part.script)).replace(/\n+$/, ""));
    case "ProcessSubstitution":
      shell.substitute(part.script);
      return ["/dev/fd/63"];
    case "ArithmeticExpansion":
      runSubstitutions(part, shell);
      return [NAME];
    case "ExtendedGlob":
      runSubstitutions(part, shell);
      return ["*"];
    case "BraceExpansion":
      runSubstitutions(part, shell);
      if (/^\{\w+\.\.\w+(\.\.\d+)?\}$/.test(part.text)) return [NAME];
      return /^\{[^{}$`'"\\~]*\}$/.test(part.text) ? part.text.slice(1, -1).split(",") : [ANYTHING];
  }
}

function parameter(name: string, shell: Expander): string | undefined {
  if (name === "@" || name === "*") return shell.positional.slice(1).join(BREAK) || BREAK;
  if (/^\d+$/.test(name)) return shell.positional[Number(name)] ?? "";
  return /^([#?$!]|RANDOM|SECONDS|LINENO|UID)$/.test(name) ? NAME : shell.variable(name);
}

function operate(part: ParameterExpansionPart, shell: Expander): string {
  const { operation, prefix, index } = part;
  const value = parameter(part.parameter, shell);
  if (index) runSubstitutions(index, shell);
  if (operation?.type === "Default") {
    const fallback = expand(operation.operand, shell);
    if (operation.operator.includes("?")) return value ?? ANYTHING;
    return operation.operator.includes("+") ? (value ? fallback : "") : value || fallback;
  }
  if (operation?.type === "Remove" && value !== undefined) {
    return trim(value, operation.operator, expand(operation.operand, shell));
  }
  if (operation) runSubstitutions(operation, shell);
  if (prefix === "#") return NAME;
  return prefix || operation ? ANYTHING : (value ?? ANYTHING);
}

/** `${file%.*}` and its kin. */
function trim(value: string, operator: string, pattern: string): string {
  if (value.includes(ANYTHING) || !isExact(pattern) || value.length > 1000) return ANYTHING;
  const cuts = Array.from({ length: value.length + 1 }, (_, at) => at);
  const isPrefix = operator.startsWith("#");
  const matching = cuts.filter((at) => couldBe(pattern, isPrefix ? value.slice(0, at) : value.slice(at)));
  const cut = (operator === "#" || operator === "%%" ? matching[0] : matching.at(-1)) ?? (isPrefix ? 0 : value.length);
  const rest = isPrefix ? value.slice(cut) : value.slice(0, cut);
  // The stem of each file that a glob found is a name, and no longer all of them.
  return isGlob(rest) && rest !== value ? rest.replaceAll(/\*+/g, NAME) : rest;
}
