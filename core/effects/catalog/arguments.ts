// Reads a program's arguments by its table. It never guesses: a flag that the table does not list is reported.
import { UNKNOWN_SEGMENT } from "../engine/pattern.ts";
import { type Call, type Flag, flagsBySpelling, type ProgramSpec, type Word } from "./spec.ts";

type FlagTable = ReadonlyMap<string, Flag>;

/** A flag as it was found in a word, with the value that was attached to it. */
type Match = [flag: Flag, attached?: string];

const NUMBER = new RegExp(`^[\\d${UNKNOWN_SEGMENT}]+`);
const tables = new WeakMap<ProgramSpec, FlagTable[]>();

/** A program's flags by spelling: first on Linux, and then on other systems if they differ. */
export function flagTables(spec: ProgramSpec): FlagTable[] {
  let found = tables.get(spec);
  if (!found) {
    const usual = flagsBySpelling(spec.flags);
    found = spec.elsewhere ? [usual, new Map([...usual, ...flagsBySpelling(spec.elsewhere)])] : [usual];
    tables.set(spec, found);
  }
  return found;
}

/** Every way to read these arguments. There are two if a flag that was given differs between systems. */
export function readArguments(spec: ProgramSpec, name: string, args: string[]): Call[] {
  const calls = flagTables(spec).map((table) => parse(spec, table, name, args));
  return calls.filter((call, at) => at === 0 || JSON.stringify(call.words) !== JSON.stringify(calls[0]?.words));
}

export const isOneOf = ({ flag }: Word, flags: string) =>
  flags.split(" ").some((name) => flag?.spellings.includes(name));

function parse(spec: ProgramSpec, table: FlagTable, name: string, args: string[]): Call {
  // Reversed, so that taking the next word is a pop.
  const pending = args.toReversed();
  const unlisted: string[] = [];
  let words: Word[] = [];
  let beforeDashes: number | undefined;
  let flagsEnded = spec.syntax === "none";
  const hasPlusFlags = [...table.keys()].some((spelling) => spelling.startsWith("+"));
  const operands = () => words.flatMap(({ flag, values }) => (flag ? [] : values));

  function add([flag, attached]: Match): void {
    const word = { flag, values: takeValues(flag, attached, pending) };
    // Many tools' parsers read such a word as another flag, where getopt would take it as the value.
    if (spec.isTool && attached === undefined)
      unlisted.push(...word.values.filter((value) => /^--?[a-z]/i.test(value)));
    if (spec.negates) words = words.filter((earlier) => !isOpposite(earlier, flag));
    words.push(word);
    if (isOneOf(word, spec.lastFlags ?? "")) flagsEnded = true;
  }

  for (let arg = pending.pop(); arg !== undefined; arg = pending.pop()) {
    const isDashless = spec.dashless && pending.length === args.length - 1 && !arg.startsWith("-");
    const isFlag = isDashless || /^-./s.test(arg) || (hasPlusFlags && /^\+./s.test(arg));
    if (flagsEnded || !isFlag) {
      words.push({ values: [arg] });
      if (spec.inOrder || spec.subcommands) flagsEnded = true;
    } else if (arg === "--" && spec.syntax !== "words") {
      flagsEnded = true;
      beforeDashes = operands().length;
    } else {
      const matches = isDashless ? matchLetters(table, arg) : matchWord(spec, table, arg);
      if (matches) matches.forEach(add);
      else unlisted.push(arg);
    }
  }

  return {
    name,
    args,
    words,
    operands: operands(),
    beforeDashes,
    unlisted,
    has: (flags) => words.some((word) => isOneOf(word, flags)),
    values: (flags) => words.flatMap((word) => (isOneOf(word, flags) ? word.values : [])),
  };
}

/** The flags in one word, or nothing if any part of it is not listed. */
function matchWord(spec: ProgramSpec, table: FlagTable, arg: string): Match[] | undefined {
  const exact = arg === "-NUM" ? undefined : table.get(arg);
  if (exact) return [[exact]];
  if (spec.syntax !== "words" && !arg.startsWith("--")) return matchBundle(table, arg);

  const [, name = "", value] = /^([^=]*)(?:=(.*))?$/s.exec(arg) ?? [];
  const flag = table.get(name) ?? negated(spec, table, name) ?? abbreviated(spec, table, name);
  if (flag) return flag.kind === "switch" && value !== undefined ? undefined : [[flag, value]];

  const [prefix = ""] = [...table.keys()]
    .filter((spelling) => spelling.endsWith("*") && arg.startsWith(spelling.slice(0, -1)))
    .sort((a, b) => b.length - a.length);
  const prefixed = table.get(prefix);
  return prefixed && [[prefixed, arg.slice(prefix.length - 1) || undefined]];
}

/** `-abc`, in which the first flag that takes a value takes the rest of the word. */
function matchBundle(table: FlagTable, arg: string): Match[] | undefined {
  const matches: Match[] = [];
  const numeric = table.get("-NUM");
  for (let at = 1; at < arg.length; ) {
    const digits = numeric && NUMBER.exec(arg.slice(at))?.[0];
    const flag = digits ? numeric : table.get(`${arg[0]}${arg[at]}`);
    // In `head -5c file`, the letter is a unit and takes no value.
    if (!flag || (flag.kind === "value" && NUMBER.test(arg.slice(1)))) return undefined;
    at += digits ? digits.length : 1;
    if (flag.kind !== "switch") return [...matches, [flag, arg.slice(at) || undefined]];
    matches.push([flag]);
  }
  return matches;
}

/** tar's old form, in which each letter that takes a value takes the next word. */
function matchLetters(table: FlagTable, arg: string): Match[] | undefined {
  const flags = [...arg].map((letter) => table.get(`-${letter}`));
  return flags.every((flag) => flag !== undefined) ? flags.map((flag) => [flag]) : undefined;
}

function abbreviated(spec: ProgramSpec, table: FlagTable, name: string): Flag | undefined {
  if (spec.syntax !== "gnu") return undefined;
  const candidates = new Set([...table].filter(([spelling]) => spelling.startsWith(name)).map(([, flag]) => flag));
  return candidates.size === 1 ? [...candidates][0] : undefined;
}

const opposite = (name: string) => (name.startsWith("--no-") ? `--${name.slice(5)}` : `--no-${name.slice(2)}`);

function negated(spec: ProgramSpec, table: FlagTable, name: string): Flag | undefined {
  const isNegation = spec.negates && name.startsWith("--no-") && table.has(opposite(name));
  return isNegation ? { kind: "switch", spellings: [name] } : undefined;
}

const isOpposite = (earlier: Word, { spellings }: Flag) =>
  earlier.flag?.kind === "switch" && isOneOf(earlier, spellings.map(opposite).join(" "));

/**
 * Takes a flag's values from the words that are still to be read. A missing value is left out: the program will fail.
 */
function takeValues({ kind }: Flag, attached: string | undefined, pending: string[]): string[] {
  const values = attached === undefined ? [] : [attached];
  const nextIsOperand = () => !/^-|^@$/.test(pending.at(-1) ?? "");
  const wantsMore = () => {
    switch (kind) {
      case "switch":
      case "optional":
        return false;
      case "maybe":
        return values.length === 0 && nextIsOperand();
      case "pair":
        return values.length < 2;
      case "patterns":
        return attached === undefined && (values.length === 0 || nextIsOperand());
      case "command":
        return values.at(-1) !== ";" && !(values.at(-1) === "+" && values.at(-2)?.includes("{}"));
      default:
        return values.length === 0;
    }
  };
  while (pending.length > 0 && wantsMore()) values.push(pending.pop() ?? "");
  return values;
}
