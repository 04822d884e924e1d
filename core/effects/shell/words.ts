// Expands words into fields, as the shell does before it runs a command.
import type { ArithmeticExpression, Word, WordPart } from "unbash";
import { isExact, isGlob, UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { evaluateArithmetic } from "./arithmetic.ts";
import { type Expansion, expandParameter, expandSimple } from "./parameters.ts";
import { DEFAULT_IFS, peek } from "./scope.ts";
import type { Shell } from "./state.ts";
import { itemAt, type List, listOf, UNKNOWN } from "./variable.ts";

const MAX_FIELDS = 64;

// While a word is being put together, these marks carry what its text cannot.
/** Ends a field. */
const BREAK = "\uf8f2";
/** Keeps a field even if it is empty, as quotes do. */
const KEEP = "\uf8f3";
/** The field may stand for any number of fields. */
const MANY = "\uf8f4";
const MARKS = /[\uf8f2-\uf8f4]/g;

/** `fields` is for a command's words, `value` for one value with no splitting, and `number` for arithmetic. */
type Mode = "fields" | "value" | "number";

/** Text from the script or from a program must not pass for a mark. */
const unmarked = (text: string, shell: Shell) => shell.process.trace.counted(text).replace(MARKS, UNKNOWN_TEXT);

/** Expands words into their fields. */
export function fieldsOf(words: readonly Word[], shell: Shell): List {
  const fields = words.flatMap((word) => markedFields(word, shell, "fields"));
  const first = fields.findIndex((field) => field.includes(MANY));
  return { items: fields.map((field) => field.replace(MARKS, "")), certain: first < 0 ? Infinity : first };
}

/** Expands a word into one value, as in an assignment. */
export function expand(word: Word | undefined, shell: Shell, mode: Mode = "value"): string {
  return word ? markedFields(word, shell, mode).join(" ").replace(MARKS, "") : "";
}

/** Expands the text of a here-document. */
export function textOf(parts: readonly WordPart[], shell: Shell): string {
  return expand({ type: "Word", text: "", value: "", pos: 0, end: 0, parts }, shell);
}

function markedFields(word: Word, shell: Shell, mode: Mode): string[] {
  const { counted } = shell.process.trace;
  const choices = word.parts?.map((part) => choicesFor(part, shell, mode)) ?? [[KEEP + unmarked(word.value, shell)]];
  const whole = choices.reduce(
    (heads, tails) =>
      heads.length * tails.length > MAX_FIELDS
        ? [UNKNOWN_TEXT + MANY]
        : heads.flatMap((head) => tails.map((tail) => head + tail)),
    [""],
  );
  const fields = whole.flatMap((choice) => counted(choice).split(BREAK)).filter(Boolean);
  if (!word.text.startsWith("~")) return fields;
  const home = itemAt(peek(shell, "HOME") ?? UNKNOWN, 0) ?? UNKNOWN_TEXT;
  return fields.map((field) =>
    field.replace(/^\uf8f3?~([^/]*)/, (_, user) => KEEP + (user === "" ? home : UNKNOWN_TEXT)),
  );
}

/** The characters that separate fields, if they are known. */
function separatorsOf(shell: Shell): string | undefined {
  const separators = itemAt(peek(shell, "IFS") ?? UNKNOWN, 0) ?? DEFAULT_IFS;
  return isExact(separators) ? separators : undefined;
}

/** Splits the value of an unquoted expansion at `$IFS`. What comes out is a glob, if it looks like one. */
function split(value: string, shell: Shell): string {
  const separators = separatorsOf(shell);
  if (separators === undefined) return value && UNKNOWN_TEXT + MANY;
  const anyOf = (characters: string[]) => `[${characters.map((one) => one.replace(/[\\\]^-]/, "\\$&")).join("")}]`;
  const [all, hard] = [anyOf([...separators]), anyOf([...separators].filter((one) => !DEFAULT_IFS.includes(one)))];
  // A separator other than white space can make an empty field, and those are not followed.
  if (new RegExp(`(^|${hard})[ \t\n]*${hard}`).test(value)) return UNKNOWN_TEXT + MANY;
  return value
    .split(new RegExp(`${all}+`))
    .map((field) => field.replace(/\[[^/]+\]/g, "*"))
    .map((field) => (field.includes(UNKNOWN_TEXT) || isGlob(field) ? field + MANY : field))
    .join(BREAK);
}

/** Puts what a parameter expanded to into its word. */
function placed({ list, joiner }: Expansion, shell: Shell, mode: Mode, isQuoted: boolean): string {
  const items = list.items.map((item, at) => unmarked(item, shell) + (at === list.certain ? MANY : ""));
  if (mode === "fields" && !isQuoted) return items.map((item) => split(item, shell)).join(BREAK);
  if (mode === "fields" && joiner === "@") return items.map((item) => KEEP + item).join(BREAK);
  const separator = joiner === "*" ? (separatorsOf(shell)?.slice(0, 1) ?? UNKNOWN_TEXT) : " ";
  return KEEP + items.join(separator).replaceAll(MANY, "");
}

function choicesFor(part: WordPart, shell: Shell, mode: Mode, isQuoted = false): string[] {
  const expandInner = () => {
    for (const inner of ("parts" in part && part.parts) || []) choicesFor(inner, shell, "value");
  };
  const operands = {
    value: (word?: Word) => expand(word, shell),
    number: (word?: Word) => expand(word, shell, "number"),
  };
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return [KEEP + unmarked(part.value, shell)];
    case "DoubleQuoted":
    case "LocaleString":
      return [
        part.parts.reduce(
          (text, inner) => text + choicesFor(inner, shell, mode, true).join(""),
          part.parts.length ? "" : KEEP,
        ),
      ];
    case "SimpleExpansion":
      return [placed(expandSimple(part.text.slice(1), shell, mode === "number"), shell, mode, isQuoted)];
    case "ParameterExpansion":
      return [placed(expandParameter(part, shell, operands, mode === "number"), shell, mode, isQuoted)];
    case "CommandExpansion": {
      const output = unmarked(shell.substitute(part.script, shell), shell).replace(/(?<!\n)\n+$/, "");
      const count = mode === "fields" && !isQuoted && output.includes(UNKNOWN_SEGMENT) ? MANY : "";
      return [placed({ list: listOf(output) }, shell, mode, isQuoted) + count];
    }
    case "ProcessSubstitution":
      shell.substitute(part.script, shell);
      return ["/dev/fd/63"];
    case "ArithmeticExpansion":
      evaluate(part.expression, part.text.replace(/^\$(\(\(|\[)|(\)\)|\])$/g, ""), shell);
      return [UNKNOWN_SEGMENT];
    case "Glob":
      if (mode === "fields") expandInner();
      else if (part.parts) return [`[${part.parts.map((inner) => choicesFor(inner, shell, mode).join("")).join("")}]`];
      return [(part.kind === "bracket" ? "?" : part.value) + MANY];
    case "ExtendedGlob":
      expandInner();
      return [(mode === "fields" ? "*" : UNKNOWN_TEXT) + MANY];
    case "BraceExpansion":
      expandInner();
      return mode === "fields"
        ? bracesOf(part.text)
        : [/[$`'"\\]/.test(part.text) ? UNKNOWN_TEXT : unmarked(part.text, shell)];
  }
}

function bracesOf(text: string): string[] {
  if (/^\{\w+\.\.\w+(\.\.\d+)?\}$/.test(text)) return [UNKNOWN_SEGMENT + MANY];
  if (!/^\{[^{}$`'"\\~[\uf8f2-\uf8f4]*\}$/.test(text)) return [UNKNOWN_TEXT + MANY];
  return text
    .slice(1, -1)
    .split(",")
    .map((choice) => (isGlob(choice) ? choice + MANY : choice));
}

/** Evaluates arithmetic. `source` is its text, which shows syntax errors that the parser's tree passes over. */
export function evaluate(expression: ArithmeticExpression | undefined, source: string | undefined, shell: Shell): void {
  evaluateArithmetic(source !== undefined && !/[$`"]/.test(source) ? source : spelledOut(expression, shell), shell);
}

/** The text of an arithmetic expression, once its expansions have been made. */
function spelledOut(expression: ArithmeticExpression | undefined, shell: Shell): string {
  const spell = (inner: ArithmeticExpression) => spelledOut(inner, shell);
  switch (expression?.type) {
    case undefined:
      return "";
    case "ArithmeticBinary":
      return `${spell(expression.left)} ${expression.operator} ${spell(expression.right)}`;
    case "ArithmeticUnary":
      return expression.prefix
        ? expression.operator + spell(expression.operand)
        : spell(expression.operand) + expression.operator;
    case "ArithmeticTernary":
      return `${spell(expression.test)} ? ${spell(expression.consequent)} : ${spell(expression.alternate)}`;
    case "ArithmeticGroup":
      return `(${spell(expression.expression)})`;
    case "ArithmeticCommandExpansion":
      return shell.substitute(expression.script, shell);
    case "ArithmeticWord": {
      const { value, parts } = expression;
      if (parts) return expand({ ...expression, type: "Word", text: "" }, shell, "number");
      return value.replace(/\$(\d|\w+|[#?$!])/g, (_, name) => expandSimple(name, shell, true).list.items.join(" "));
    }
  }
}
